#include "wait.hpp"

#include "weir/actors/engine.hpp"

namespace weir {

void gate::open() noexcept {
  // Notifying under the lock keeps the waiter from destroying the gate meanwhile.
  const std::scoped_lock lock{mutex_};
  open_ = true;
  opened_.notify_all();
}

bool gate::is_open() const noexcept {
  const std::scoped_lock lock{mutex_};
  return open_;
}

bool gate::wait_until(time_point deadline) noexcept {
  std::unique_lock lock{mutex_};
  while (!open_ && std::chrono::steady_clock::now() < deadline) {
    detail::wait_at_most(opened_, lock, deadline);
  }
  return open_;
}

} // namespace weir
