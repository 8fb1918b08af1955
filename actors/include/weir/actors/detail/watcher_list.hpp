#pragma once

#include "weir/actors/detail/push_pruned.hpp"
#include "weir/actors/future.hpp"

#include <mutex>
#include <vector>

namespace weir::detail {

/// Adds a promise to a list, from which those that no one waits for drop out.
template <class T>
void add_waiter(std::vector<promise<T>>& waiters, promise<T> added) {
  push_pruned(waiters, std::move(added), [](const promise<T>& each) { return !each.wanted(); });
}

/// Those who wait for something to end, and its reason once it has. Any thread may use it.
class watcher_list {
public:
  void add(promise<exit_reason> watcher) {
    std::unique_lock lock{mutex_};
    if (!reason_) {
      add_waiter(watchers_, std::move(watcher));
      return;
    }
    lock.unlock();
    watcher.set(*reason_);
  }

  /// Only the first call counts. Returns true if anyone was waiting.
  bool announce(const exit_reason& reason) {
    std::unique_lock lock{mutex_};
    if (reason_) {
      return false;
    }
    reason_ = reason;
    auto watchers = std::move(watchers_);
    lock.unlock();
    bool heard = false;
    for (auto& watcher : watchers) {
      heard = watcher.set(reason) || heard;
    }
    return heard;
  }

  [[nodiscard]] bool announced() const {
    const std::scoped_lock lock{mutex_};
    return reason_.has_value();
  }

private:
  mutable std::mutex mutex_;
  std::optional<exit_reason> reason_;
  std::vector<promise<exit_reason>> watchers_;
};

} // namespace weir::detail
