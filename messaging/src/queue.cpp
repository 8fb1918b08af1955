#include "weir/messaging/detail/queue.hpp"

namespace weir::messaging::detail {

bool queue_base::full() const noexcept {
  return size_ >= capacity || bytes_ >= max_waiting_bytes;
}

bool queue_base::has_room(const waker* writer) {
  const std::scoped_lock lock{mutex_};
  if (full() && writer != nullptr) {
    writers_.push_back(*writer);
  }
  return !full();
}

void queue_base::push(record_batch more) {
  std::unique_lock lock{mutex_};
  if (closed()) {
    lock.unlock();
    more.nack(reason());
  } else if (!more.empty()) {
    bytes_ += more.byte_size();
    added(lock, batches_.emplace_back(std::move(more)).size());
  }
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
  std::deque<record_batch> refused_records = std::exchange(batches_, {});
  size_ = bytes_ = 0;
  wake_all(lock);
  for (receipt& each : refused) {
    each.nack(reason);
  }
  for (record_batch& each : refused_records) {
    each.nack(reason);
  }
}

void queue_base::abandon(const error& reason) noexcept {
  close(reason);
  records.nack(*reason_);
  refuse_messages_in_hand();
}

void queue_base::reject_first(const error& reason) {
  record bad = records.take_record();
  {
    const std::scoped_lock lock{mutex_};
    --received_;
  }
  if (!undecodable(bad, reason)) {
    spoiled_ = true;
    records = {};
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
  if ((in_hand_ > 0 || !records.empty()) && !closed()) {
    return progress::ready;
  }
  std::unique_lock lock{mutex_};
  if (closed()) {
    return progress::done;
  }
  if (size_ > 0) {
    take_hand();
    reader_ = {};
    full() ? lock.unlock() : wake_all(lock);
    if (spoiled_) {
      records = {};
    }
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

void queue_base::take_hand() {
  if (batches_.empty()) {
    swap_hand();
    in_hand_ = std::exchange(size_, 0);
  } else {
    records = std::move(batches_.front());
    batches_.pop_front();
    size_ -= records.size();
    bytes_ -= records.byte_size();
  }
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

void fanout::deliver(record_batch batch) const {
  for (std::size_t each = 1; each < queues.size(); ++each) {
    queues[each]->push(batch.share());
  }
  queues.front()->push(std::move(batch));
}

void fanout::leave() {
  if (--writers_ == 0) {
    for (const auto& each : queues) {
      each->end();
    }
  }
}

} // namespace weir::messaging::detail
