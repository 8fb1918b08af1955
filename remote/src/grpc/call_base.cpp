#include "call_base.hpp"

#include "hand_over.hpp"

namespace weir::detail {
namespace {

/// Anything larger is likely to be a batch with more behind it, and waits for no later turn.
constexpr std::size_t small_frame = 1024;

std::string flatten(const grpc::ByteBuffer& buffer) {
  std::vector<grpc::Slice> slices;
  std::string bytes;
  bytes.reserve(buffer.Length());
  if (buffer.Dump(&slices).ok()) {
    for (const grpc::Slice& each : slices) {
      bytes.append(reinterpret_cast<const char*>(each.begin()), each.size());
    }
  }
  return bytes;
}

// gRPC shares the frame for as long as it needs it, instead of copying it.
grpc::ByteBuffer lend(const wire::frame& bytes) {
  const grpc::Slice slice{const_cast<char*>(bytes->data()), bytes->size(),
                          [](void* share) { delete taken_back(static_cast<wire::frame*>(share)); },
                          handed_over(new wire::frame{bytes})};
  return grpc::ByteBuffer{&slice, 1};
}

} // namespace

void later_turn::take(grpc::CompletionQueue& queue) {
  alarm_.Set(&queue, gpr_inf_past(GPR_CLOCK_MONOTONIC), handed_over(&then_));
}

bool open_calls::add(std::shared_ptr<call_base> call, bool under_way) {
  const std::scoped_lock lock{mutex_};
  return (under_way || !closed_) && calls_.emplace(call.get(), call).second;
}

void open_calls::remove(call_base& call) {
  decltype(calls_)::node_type removed;
  const std::scoped_lock lock{mutex_};
  removed = calls_.extract(&call);
  if (calls_.empty()) {
    emptied_.notify_all();
  }
}

void open_calls::close(time_point cancel_at) {
  std::unique_lock lock{mutex_};
  const auto none = [this] { return calls_.empty(); };
  closed_ = true;
  emptied_.wait_until(lock, cancel_at, none);
  for (const auto& [key, each] : calls_) {
    each->cancel();
  }
  emptied_.wait(lock, none);
}

void call_base::start(std::shared_ptr<wire::call_listener> listener) {
  const std::scoped_lock lock{mutex_};
  listener_ = std::move(listener);
  begin();
}

void call_base::send(wire::frame bytes) {
  const std::scoped_lock lock{mutex_};
  if (!finishing_) {
    unsent_bytes_ += bytes->size();
    unsent_.push_back(std::move(bytes));
    write_next();
  }
}

void call_base::finish(result<void> outcome) {
  const std::scoped_lock lock{mutex_};
  if (!finishing_) {
    finishing_ = std::move(outcome);
    write_next();
  }
}

std::size_t call_base::unsent_bytes() const {
  const std::scoped_lock lock{mutex_};
  return unsent_bytes_;
}

void* call_base::expect(completion& slot, std::function<void(bool)> then) {
  ++operations_;
  slot = [this, then = std::move(then)](bool ok) {
    std::unique_lock lock{mutex_};
    then(ok);
    completed(lock);
  };
  return handed_over(&slot);
}

void call_base::opened() {
  can_write_ = true;
  write_next();
  ++operations_; // Reading is one operation until the input closes.
  read_turn_.take(queue_);
}

void call_base::read() {
  const std::scoped_lock lock{mutex_};
  begin_read(incoming_, handed_over(&read_done_));
}

void call_base::write_next() {
  if (!can_write_ || writing_) {
    return;
  }
  if (!unsent_.empty()) {
    writing_ = true;
    ++operations_;
    const bool small = unsent_.front()->size() <= small_frame;
    begin_write(lend(unsent_.front()), handed_over(small ? &small_write_done_ : &write_done_));
  } else if (finishing_) {
    can_write_ = false;
    begin_finish(*finishing_, expect(finish_done_, [](bool) {}));
  }
}

void call_base::on_read(bool ok) {
  if (ok) {
    const bool small = incoming_.Length() <= small_frame;
    listener_->received(flatten(incoming_));
    incoming_.Clear();
    small ? read_turn_.take(queue_) : read();
    return;
  }
  listener_->input_closed();
  std::unique_lock lock{mutex_};
  reads_ended();
  completed(lock);
}

void call_base::on_write(bool ok) {
  std::unique_lock lock{mutex_};
  unsent_bytes_ -= unsent_.front()->size();
  unsent_.pop_front();
  writing_ = false;
  can_write_ = can_write_ && ok;
  write_next();
  if (ok && !writing_) {
    lock.unlock();
    listener_->drained();
    lock.lock();
  }
  completed(lock);
}

void call_base::completed(std::unique_lock<std::mutex>& lock) {
  if (--operations_ > 0) {
    return;
  }
  can_write_ = false;
  finishing_.emplace();
  unsent_.clear();
  lock.unlock();
  std::exchange(listener_, nullptr)->ended(outcome_);
  owner_.remove(*this);
}

} // namespace weir::detail
