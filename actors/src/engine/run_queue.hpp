#pragma once

#include "weir/actors/engine.hpp"

#include <atomic>
#include <deque>

namespace weir::detail {

/// One worker's jobs, oldest first. Its lock is contended only by a thief or an outside sender.
class run_queue {
public:
  void push(job& work) {
    const std::scoped_lock lock{mutex_};
    jobs_.push_back(&work);
    size_.store(jobs_.size());
  }

  job* pop() noexcept {
    if (empty()) {
      return nullptr;
    }
    const std::scoped_lock lock{mutex_};
    return pop_locked();
  }

  /// Puts `work` behind the others, and returns the first.
  job* rotate(job& work) {
    const std::scoped_lock lock{mutex_};
    jobs_.push_back(&work);
    return pop_locked();
  }

  /// Takes the older half of `victim`'s jobs, and returns the first of this queue.
  job* steal_from(run_queue& victim) {
    if (victim.empty()) {
      return nullptr;
    }
    const std::scoped_lock lock{mutex_, victim.mutex_};
    for (std::size_t count = std::min((victim.jobs_.size() + 1) / 2, max_loot); count > 0;
         --count) {
      jobs_.push_back(victim.pop_locked());
    }
    return pop_locked();
  }

  [[nodiscard]] bool empty() const noexcept { return size_.load() == 0; }

private:
  /// Bounds how long a thief holds its victim's lock.
  static constexpr std::size_t max_loot = 256;

  job* pop_locked() noexcept {
    if (jobs_.empty()) {
      return nullptr;
    }
    job* first = jobs_.front();
    jobs_.pop_front();
    size_.store(jobs_.size(), std::memory_order_relaxed);
    return first;
  }

  std::mutex mutex_;
  std::deque<job*> jobs_;

  // Sequentially consistent in push and empty, against `parking_lot`'s counts: either a pusher
  // sees the parked worker, or that worker sees the job.
  std::atomic<std::size_t> size_ = 0;
};

} // namespace weir::detail
