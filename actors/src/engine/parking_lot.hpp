#pragma once

#include <atomic>
#include <concepts>
#include <condition_variable>
#include <mutex>
#include <utility>

namespace weir::detail {

/// Where idle workers sleep. A worker is busy, searching for a job, or parked. New work wakes a
/// worker only if none is searching, so a busy system touches nothing here but two reads. The last
/// to park is the first to wake, so a trickle of work stays with one worker.
class parking_lot {
public:
  /// One worker's place.
  class berth {
    friend parking_lot;

    std::condition_variable woken_;
    berth* earlier_ = nullptr;
    bool called_ = false;
  };

  void start_searching() noexcept { searching_.fetch_add(1); }

  /// Returns true if the caller was the last searcher, and so must pass on any work that is left.
  bool stop_searching() noexcept { return searching_.fetch_sub(1) == 1; }

  [[nodiscard]] unsigned searching() const noexcept { return searching_.load(); }
  [[nodiscard]] unsigned parked() const noexcept { return parked_.load(); }

  /// Parks a searcher unless `work_waits`. It returns searching, or false once the lot is closed.
  template <std::predicate Check>
  bool park(berth& own, Check work_waits) {
    std::unique_lock lock{mutex_};
    own.earlier_ = std::exchange(latest_, &own);
    parked_.fetch_add(1);
    searching_.fetch_sub(1);
    if (work_waits()) {
      unpark_latest();
    }
    own.woken_.wait(lock, [&] { return own.called_ || closed_; });
    return std::exchange(own.called_, false);
  }

  void wake_one() noexcept {
    if (searching() > 0 || parked() == 0) {
      return;
    }
    std::unique_lock lock{mutex_};
    if (searching() > 0 || parked() == 0 || closed_) {
      return;
    }
    berth& called = unpark_latest();
    lock.unlock();
    called.woken_.notify_one();
  }

  void close() noexcept {
    const std::scoped_lock lock{mutex_};
    closed_ = true;
    for (berth* each = latest_; each != nullptr; each = each->earlier_) {
      each->woken_.notify_one();
    }
  }

private:
  berth& unpark_latest() noexcept {
    searching_.fetch_add(1);
    parked_.fetch_sub(1);
    latest_->called_ = true;
    return *std::exchange(latest_, latest_->earlier_);
  }

  // Sequentially consistent, against `run_queue`'s size.
  alignas(64) std::atomic<unsigned> searching_ = 0;
  std::atomic<unsigned> parked_ = 0;

  std::mutex mutex_;
  berth* latest_ = nullptr;
  bool closed_ = false;
};

} // namespace weir::detail
