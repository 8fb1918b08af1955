#pragma once

#include "weir/actors/detail/this_thread.hpp"
#include "weir/actors/engine.hpp"

namespace weir::detail {

class cell;

/// One actor's timers, behind one alarm. The alarm moves only when a timer is sooner than it, so a
/// run of asks that are answered in time reaches the engine's clock once for each timeout's length.
class timer_queue final : alarm {
public:
  explicit timer_queue(cell& owner) noexcept : owner_{owner} {}

  /// Drops the timers, and makes sure that the alarm will not ring.
  void close() noexcept;

  void add(timer& entry, time_point deadline);
  void add_after_others(timer& entry);
  void remove(timer& entry) noexcept { timers_.remove(entry); }

  /// True if the actor should call `expire`.
  [[nodiscard]] bool ripe() const noexcept { return ripe_; }

  /// Expires the timers that are due, for as long as `go_on` says after each. A timer that they
  /// start waits for the next call, however soon it is due. So do those left after `at_least` when
  /// the time slice is over, since they would only have to yield again.
  template <std::predicate Check>
  void expire(int at_least, Check go_on) noexcept {
    const time_point now = clock().now();
    const std::uint64_t started_before = timers_.next_ticket();
    while (timers_.first_due() <= now && timers_.first_ticket() < started_before) {
      auto& first = static_cast<timer&>(*timers_.first());
      timers_.remove(first);
      first.expired();
      if (!go_on() || (--at_least <= 0 && slice_over())) {
        return;
      }
    }
    ripe_ = timers_.first() != nullptr && timers_.first_ticket() >= started_before
            && timers_.first_due() <= clock().now();
    if (!ripe_) {
      arm_by(timers_.first_due());
    }
  }

private:
  time_point ring() noexcept override;
  void arm_by(time_point deadline);
  [[nodiscard]] engine& clock() const noexcept;

  cell& owner_;
  deadline_heap timers_;
  time_point armed_for_ = never;
  bool ever_armed_ = false;
  bool ripe_ = false;
};

} // namespace weir::detail
