#include "alarm_clock.hpp"

#include "wait.hpp"

namespace weir::detail {

alarm_clock::alarm_clock() : thread_{[this] { keep_time(); }} {
}

void alarm_clock::arm(alarm& bell, time_point due) {
  std::unique_lock lock{mutex_};
  alarms_.put(bell, due);
  if (due < wakes_at_) {
    wakes_at_ = due;
    lock.unlock();
    changed_.notify_one();
  }
}

void alarm_clock::disarm(alarm& bell) noexcept {
  const std::scoped_lock lock{mutex_};
  alarms_.remove(bell);
}

void alarm_clock::stop() noexcept {
  if (thread_.joinable()) {
    {
      const std::scoped_lock lock{mutex_};
      stopped_ = true;
    }
    changed_.notify_one();
    thread_.join();
  }
}

void alarm_clock::keep_time() {
  std::unique_lock lock{mutex_};
  while (!stopped_) {
    const time_point now = std::chrono::steady_clock::now();
    ring_due(alarms_, now);
    wakes_at_ = alarms_.first_due();
    wait_at_most(changed_, lock, wakes_at_);
  }
}

void ring_due(deadline_heap& alarms, time_point now) {
  while (alarms.first_due() <= now) {
    auto& bell = static_cast<alarm&>(*alarms.first());
    alarms.remove(bell);
    if (const time_point again = bell.ring(); again != never) {
      alarms.put(bell, again);
    }
  }
}

} // namespace weir::detail
