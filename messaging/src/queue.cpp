#include "weir/messaging/detail/queue.hpp"

namespace weir::messaging::detail {

bool queue_base::has_room(const waker* writer) {
  const std::scoped_lock lock{mutex_};
  if (size_ >= capacity && writer != nullptr) {
    writers_.push_back(*writer);
  }
  return size_ < capacity;
}

void queue_base::end(std::optional<error> failure) {
  std::unique_lock lock{mutex_};
  if (!std::exchange(ended_, true)) {
    failure_ = std::move(failure);
  }
  wake_all(lock);
}

void queue_base::close(const error& reason) {
  std::unique_lock lock{mutex_};
  if (closed()) {
    return;
  }
  reason_ = reason;
  closed_.store(true, std::memory_order_release);
  std::vector<receipt> refused = take_receipts();
  size_ = 0;
  wake_all(lock);
  for (receipt& each : refused) {
    each.nack(reason);
  }
}

std::uint64_t queue_base::received() const {
  const std::scoped_lock lock{mutex_};
  return received_;
}

std::size_t queue_base::waiting() const {
  const std::scoped_lock lock{mutex_};
  return size_;
}

progress queue_base::refill(const waker& reader) {
  if (in_hand_ > 0 && !closed()) {
    return progress::ready;
  }
  std::unique_lock lock{mutex_};
  if (closed()) {
    return progress::done;
  }
  if (size_ > 0) {
    swap_hand();
    in_hand_ = std::exchange(size_, 0);
    reader_ = {};
    wake_all(lock);
    return progress::ready;
  }
  if (!ended_) {
    reader_ = reader;
    return progress::waiting;
  }
  exhausted_ = true;
  if (failure_) {
    failure_->raise();
  }
  return progress::done;
}

void queue_base::added(std::unique_lock<std::mutex>& lock, std::size_t count) {
  size_ += count;
  received_ += count;
  const waker reader = std::exchange(reader_, {});
  lock.unlock();
  reader.wake();
}

void queue_base::wake_all(std::unique_lock<std::mutex>& lock) {
  const std::vector<waker> writers = std::exchange(writers_, {});
  added(lock, 0);
  for (const waker& each : writers) {
    each.wake();
  }
}

bool fanout::has_room(const waker* writer) const {
  return std::ranges::all_of(queues, [&](const auto& each) { return each->has_room(writer); });
}

task<> fanout::room() const {
  for (run_scope scope; !has_room(&scope.waker());) {
    co_await scope.woken();
  }
}

void fanout::leave() {
  if (--writers_ == 0) {
    for (const auto& each : queues) {
      each->end();
    }
  }
}

} // namespace weir::messaging::detail
