#pragma once

#include "weir/actors/engine.hpp"

#include <thread>

namespace weir::detail {

/// A thread that rings alarms in real time. Each actor has at most one alarm, for its first timer.
class alarm_clock {
public:
  alarm_clock();
  ~alarm_clock() { stop(); }

  void arm(alarm& bell, time_point due);
  void disarm(alarm& bell) noexcept;
  void stop() noexcept;

private:
  void keep_time();

  std::mutex mutex_; // Held while ringing, so that disarm waits for a ring to end.
  std::condition_variable changed_;
  deadline_heap alarms_;
  time_point wakes_at_ = time_point::min();
  bool stopped_ = false;
  std::thread thread_;
};

} // namespace weir::detail
