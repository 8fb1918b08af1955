#pragma once

#include "weir/actors/engine.hpp"

#include <caf/actor_clock.hpp>
#include <caf/actor_control_block.hpp>

#include <functional>
#include <map>
#include <tuple>

namespace weir::detail {

/// Native actors' timeouts and delayed messages, on the engine's clock.
///
/// Dropping an entry may destroy an actor, which calls back here. CAF's own clock deadlocks on
/// that, so entries are always fired and destroyed outside the lock.
class native_clock final : public caf::actor_clock, alarm, job {
public:
  explicit native_clock(engine& runs_on) noexcept : engine_{runs_on} {}

  [[nodiscard]] time_point now() const noexcept override { return engine_.now(); }
  void set_ordinary_timeout(time_point when, caf::abstract_actor* self, caf::atom_value type,
                            std::uint64_t id) override;
  void set_multi_timeout(time_point when, caf::abstract_actor* self, caf::atom_value type,
                         std::uint64_t id) override;
  void set_request_timeout(time_point when, caf::abstract_actor* self, caf::message_id id) override;
  void cancel_ordinary_timeout(caf::abstract_actor* self, caf::atom_value type) override;
  void cancel_request_timeout(caf::abstract_actor* self, caf::message_id id) override;
  void cancel_timeouts(caf::abstract_actor* self) override;
  void schedule_message(time_point when, caf::strong_actor_ptr receiver,
                        caf::mailbox_element_ptr content) override;
  void schedule_message(time_point when, caf::group target, caf::strong_actor_ptr sender,
                        caf::message content) override;
  void cancel_all() override;

private:
  enum class kind : std::uint8_t { ordinary, request, unkeyed };
  using key = std::tuple<caf::actor_id, kind, std::uint64_t>;

  struct entry : deadline_entry {
    key name;
    std::function<void()> fire;
  };

  void add(time_point when, key name, std::function<void()> fire);
  void remove(const key& first, const key& last);
  time_point ring() noexcept override;
  bool run() noexcept override;

  engine& engine_;
  std::mutex firing_;
  std::mutex mutex_;
  std::map<key, entry> entries_;
  deadline_heap by_time_;
  std::uint64_t unkeyed_ = 0;
};

} // namespace weir::detail
