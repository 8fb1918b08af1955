#pragma once

#include "weir/actors/engine.hpp"

#include <atomic>
#include <deque>

namespace weir::detail {

/// One worker's jobs: woken actors oldest first, taking turns with newborn ones newest first. Its
/// lock is contended only by a thief or an outside sender.
class run_queue {
public:
  void push(job& work) { push_onto(woken_, work); }
  void push_newborn(job& work) { push_onto(newborn_, work); }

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
    woken_.push_back(&work);
    return pop_locked();
  }

  /// Moves the oldest newborn among the woken, so that younger ones cannot starve it.
  void promote_oldest() {
    const std::scoped_lock lock{mutex_};
    move_oldest(newborn_, woken_, 1);
  }

  /// Takes the older half of `victim`'s jobs, and returns the first of this queue.
  job* steal_from(run_queue& victim) {
    if (victim.empty()) {
      return nullptr;
    }
    const std::scoped_lock lock{mutex_, victim.mutex_};
    move_oldest(victim.woken_, woken_, std::min((victim.woken_.size() + 1) / 2, max_loot));
    move_oldest(victim.newborn_, newborn_, std::min((victim.newborn_.size() + 1) / 2, max_loot));
    victim.size_.store(victim.count(), std::memory_order_relaxed);
    return pop_locked();
  }

  [[nodiscard]] std::size_t size() const noexcept { return size_.load(); }
  [[nodiscard]] bool empty() const noexcept { return size() == 0; }

private:
  using jobs = std::deque<job*>;

  /// Bounds how long a thief holds its victim's lock.
  static constexpr std::size_t max_loot = 256;

  static void move_oldest(jobs& from, jobs& to, std::size_t count) {
    for (; count > 0 && !from.empty(); --count) {
      to.push_back(from.front());
      from.pop_front();
    }
  }

  void push_onto(jobs& line, job& work) {
    const std::scoped_lock lock{mutex_};
    line.push_back(&work);
    size_.store(count());
  }

  job* pop_locked() noexcept {
    job* first = nullptr;
    newborn_turn_ = !newborn_.empty() && (woken_.empty() || !newborn_turn_);
    if (newborn_turn_) {
      first = newborn_.back();
      newborn_.pop_back();
    } else if (!woken_.empty()) {
      first = woken_.front();
      woken_.pop_front();
    }
    size_.store(count(), std::memory_order_relaxed);
    return first;
  }

  [[nodiscard]] std::size_t count() const noexcept { return woken_.size() + newborn_.size(); }

  std::mutex mutex_;
  jobs woken_;
  jobs newborn_;
  bool newborn_turn_ = false;

  // Sequentially consistent in push and empty, against `parking_lot`'s counts: either a pusher
  // sees the parked worker, or that worker sees the job.
  std::atomic<std::size_t> size_ = 0;
};

} // namespace weir::detail
