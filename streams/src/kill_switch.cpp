#include "weir/streams/kill_switch.hpp"

#include <functional>
#include <list>
#include <mutex>

namespace weir {

struct kill_switch::state {
  void end(std::optional<error> cause) noexcept {
    const std::scoped_lock lock{mutex};
    if (!thrown.load(std::memory_order_relaxed)) {
      reason = std::move(cause);
      thrown.store(true, std::memory_order_release);
      for (const waker& each : streams) {
        each.wake();
      }
    }
  }

  std::mutex mutex;
  std::list<waker> streams;
  std::optional<error> reason;
  std::atomic<bool> thrown = false; // Its release publishes `reason` to the listeners' acquire.

  // Last, so that it goes first: its destructor waits for a call that is under way.
  std::optional<std::stop_callback<std::function<void()>>> on_request;
};

struct kill_switch::listener::link {
  link(std::shared_ptr<state> watched, const waker& stream) : shared{std::move(watched)} {
    const std::scoped_lock lock{shared->mutex};
    place = shared->streams.insert(shared->streams.end(), stream);
  }

  ~link() {
    const std::scoped_lock lock{shared->mutex};
    shared->streams.erase(place);
  }

  std::shared_ptr<state> shared;
  std::list<waker>::iterator place;
};

kill_switch::kill_switch() : state_{std::make_shared<state>()} {
}

kill_switch::kill_switch(const std::stop_token& stop) : kill_switch{} {
  state_->on_request.emplace(stop, [shared = state_.get()] { shared->end(std::nullopt); });
}

void kill_switch::drain() const noexcept {
  state_->end(std::nullopt);
}

void kill_switch::abort(const error& reason) const noexcept {
  state_->end(reason);
}

kill_switch::listener::listener(const kill_switch& watched, const waker& stream)
    : link_{std::make_shared<link>(watched.state_, stream)} {
}

bool kill_switch::listener::thrown() const {
  const state& shared = *link_->shared;
  if (!shared.thrown.load(std::memory_order_acquire)) {
    return false;
  }
  if (shared.reason) {
    shared.reason->raise();
  }
  return true;
}

} // namespace weir
