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
  return opened_.wait_until(lock, deadline, [this] { return open_; });
}

} // namespace weir
