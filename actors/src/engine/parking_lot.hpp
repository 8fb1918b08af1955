#pragma once

#include <atomic>
#include <concepts>
#include <condition_variable>
#include <mutex>

namespace weir::detail {

/// Where idle workers sleep. A worker is busy, searching for a job, or parked. New work wakes a
/// worker only if none is searching, so a busy system touches nothing here but two reads.
class parking_lot {
public:
  void start_searching() noexcept { searching_.fetch_add(1); }

  /// Returns true if the caller was the last searcher, and so must pass on any work that is left.
  bool stop_searching() noexcept { return searching_.fetch_sub(1) == 1; }

  [[nodiscard]] unsigned searching() const noexcept { return searching_.load(); }
  [[nodiscard]] unsigned parked() const noexcept { return parked_.load(); }

  /// Parks a searcher unless `work_waits`. It returns searching, or false once the lot is closed.
  template <std::predicate Check>
  bool park(Check work_waits) {
    std::unique_lock lock{mutex_};
    parked_.fetch_add(1);
    searching_.fetch_sub(1);
    if (work_waits()) {
      unpark_one();
    }
    woken_.wait(lock, [this] { return wakeups_ > 0 || closed_; });
    if (wakeups_ == 0) {
      return false;
    }
    --wakeups_;
    return true;
  }

  void wake_one() noexcept {
    if (searching() > 0 || parked() == 0) {
      return;
    }
    {
      const std::scoped_lock lock{mutex_};
      if (searching() > 0 || parked() == 0 || closed_) {
        return;
      }
      unpark_one();
    }
    woken_.notify_one();
  }

  void close() noexcept {
    const std::scoped_lock lock{mutex_};
    closed_ = true;
    woken_.notify_all();
  }

private:
  void unpark_one() noexcept {
    searching_.fetch_add(1);
    parked_.fetch_sub(1);
    ++wakeups_;
  }

  // Sequentially consistent, against `run_queue`'s size.
  alignas(64) std::atomic<unsigned> searching_ = 0;
  std::atomic<unsigned> parked_ = 0;

  std::mutex mutex_;
  std::condition_variable woken_;
  unsigned wakeups_ = 0;
  bool closed_ = false;
};

} // namespace weir::detail
