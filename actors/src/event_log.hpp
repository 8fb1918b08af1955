#pragma once

#include "weir/actors/events.hpp"

#include <array>
#include <mutex>

namespace weir::detail {

/// Who did not take what, and why: the same words for the log and for the sender's error.
std::string explain(const dead_letter& lost);

/// Writes to the spdlog logger named `weir`, which goes to standard error unless the program has
/// registered its own.
class event_log {
public:
  explicit event_log(unsigned events_per_second) noexcept : per_second_{events_per_second} {}

  [[nodiscard]] bool enabled() const noexcept { return per_second_ > 0; }

  void write(const event& happened, time_point now);

  /// Says how many events the rate limit has held back, if any.
  void flush();

  /// For what must be seen whatever the rate limit.
  static void warn(const std::string& line);

private:
  unsigned per_second_;
  std::mutex mutex_;
  time_point second_ends_;
  // By kind, so that a flood of dead letters hides no crash.
  std::array<unsigned, std::variant_size_v<event>> written_{};
  std::uint64_t held_back_ = 0;
};

} // namespace weir::detail
