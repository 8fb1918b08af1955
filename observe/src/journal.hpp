#pragma once

#include "weir/actors/context.hpp"
#include <weir/v1/inspection.pb.h>

#include <deque>
#include <map>
#include <mutex>

namespace weir::detail {

/// Counts a system's events, and keeps the last few. It hears each on the thread that reports it:
/// a mailbox would grow without bound in a storm of them.
class journal final : public counted_endpoint {
public:
  struct type_total {
    std::uint64_t crashes = 0;
    std::uint64_t restarts = 0;
  };

  explicit journal(context& inside) noexcept : counted_endpoint{endpoint_of(inside).home()} {}

  /// Fills in the incidents and the kinds of dead letter.
  void write(v1::NodeReport& into) const;

  [[nodiscard]] std::map<std::string_view, type_total> totals_by_type() const;

  void tell(owned<letter> message) noexcept override;
  bool try_tell(owned<letter>& /*message*/) noexcept override { return false; }
  void tell_when_room(owned<letter> /*message*/, promise<void> /*admitted*/) noexcept override {}
  void stop(exit_reason /*reason*/, stop_mode /*mode*/) noexcept override {}
  void watch(promise<exit_reason> /*stopped*/) noexcept override {}
  [[nodiscard]] bool alive() const noexcept override { return true; }
  [[nodiscard]] std::size_t backlog() const noexcept override { return 0; }
  [[nodiscard]] std::string path() const override { return "journal"; }

private:
  struct incident {
    double unix_seconds;
    event happened;
  };

  struct lost_letters {
    std::uint64_t count = 0;
    std::string last_recipient;
  };

  mutable std::mutex mutex_;
  std::deque<incident> incidents_;
  std::map<std::string_view, type_total> totals_;

  // Bounded by the message types in the program.
  std::map<std::pair<std::string_view, errc>, lost_letters> lost_;
};

} // namespace weir::detail
