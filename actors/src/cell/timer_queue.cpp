#include "timer_queue.hpp"

#include "cell.hpp"

#include "weir/actors/this_actor.hpp"

namespace weir::detail {

void timer_queue::close() noexcept {
  if (ever_armed_) {
    clock().disarm(*this);
  }
  while (deadline_entry* left = timers_.first()) {
    timers_.remove(*left);
  }
}

void timer_queue::add(timer& entry, time_point deadline) {
  entry.queue_ = this;
  timers_.put(entry, deadline);
  arm_by(deadline);
}

void timer_queue::add_after_others(timer& entry) {
  entry.queue_ = this;
  timers_.put(entry, clock().now());
  ripe_ = true;
}

void timer_queue::arm_by(time_point deadline) {
  if (deadline < armed_for_) {
    armed_for_ = deadline;
    ever_armed_ = true;
    clock().arm(*this, deadline);
  }
}

time_point timer_queue::ring() noexcept {
  owner_.signal([this](cell& /*owner*/) {
    armed_for_ = never;
    ripe_ = true;
  });
  return never;
}

engine& timer_queue::clock() const noexcept {
  return owner_.home().engine();
}

void timer::start(time_point deadline) {
  if (deadline == never) {
    cancel();
  } else {
    cell::of(this_actor()).extras().timers.add(*this, deadline);
  }
}

void timer::start_after_others() {
  cell::of(this_actor()).extras().timers.add_after_others(*this);
}

void timer::leave_queue() noexcept {
  queue_->remove(*this);
}

} // namespace weir::detail
