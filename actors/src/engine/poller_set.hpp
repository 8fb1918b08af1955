#pragma once

#include "weir/actors/engine.hpp"

#include <vector>

namespace weir::detail {

/// An engine's pollers. One worker at a time polls them, and the others pass by.
class poller_set {
public:
  void add(poller& added) {
    const std::scoped_lock lock{mutex_};
    pollers_.push_back(&added);
  }

  void remove(poller& removed) noexcept {
    const std::scoped_lock lock{mutex_};
    std::erase(pollers_, &removed);
  }

  void poll() noexcept { call_each(&poller::poll); }
  void leave_alone() noexcept { call_each(&poller::left_alone); }

private:
  void call_each(void (poller::*member)() noexcept) noexcept {
    if (const std::unique_lock lock{mutex_, std::try_to_lock}) {
      for (poller* each : pollers_) {
        (each->*member)();
      }
    }
  }

  std::mutex mutex_;
  std::vector<poller*> pollers_;
};

} // namespace weir::detail
