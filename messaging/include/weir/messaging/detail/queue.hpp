#pragma once

#include "weir/messaging/detail/queue_base.hpp"

#include <algorithm>

namespace weir::messaging::detail {

/// A queue whose reader takes messages. It decodes records one at a time as they are taken, into
/// the same memory, so a payload is never made on one thread and freed on another.
template <class T>
class queue final : public queue_base {
public:
  using batch = std::vector<message<T>>;

  /// Leaves `more` empty.
  void push(batch& more) {
    std::unique_lock lock{mutex_};
    if (closed()) {
      lock.unlock();
      for (message<T>& each : more) {
        each.nack(reason());
      }
    } else if (const std::size_t count = more.size(); waiting_.empty()) {
      waiting_.swap(more);
      added(lock, count);
    } else {
      std::move(more.begin(), more.end(), std::back_inserter(waiting_));
      added(lock, count);
    }
    more.clear();
  }

  enum class offered : std::uint8_t { taken, full, ended };

  /// Takes `one` if there is room. With `displace` a full queue takes it too, and leaves its oldest
  /// in `one`.
  offered offer(message<T>& one, bool displace) {
    std::unique_lock lock{mutex_};
    if (ended_ || closed()) {
      return offered::ended;
    }
    if (size_ < capacity) {
      waiting_.push_back(std::move(one));
      added(lock, 1);
      return offered::taken;
    }
    if (displace) {
      std::swap(one, waiting_.front());
      std::rotate(waiting_.begin(), waiting_.begin() + 1, waiting_.end());
    }
    return offered::full;
  }

  /// The next message in hand, which is valid until the next call or `refill`, or null.
  message<T>* next() {
    if constexpr (encodable<T>) {
      if (!records.empty() && !closed()) {
        if (const auto bad = weir::detail::guarded([this] { peek(0); })) {
          reject_first(*bad);
          return nullptr;
        }
        decoded_->receipt = records.take_receipt();
        return &*decoded_;
      }
    }
    return in_hand_ == 0 || closed() ? nullptr : &hand_[hand_.size() - in_hand_--];
  }

  /// One of the `records`, with no receipt. Throws if it cannot be decoded.
  message<T>& peek(std::size_t index) {
    message<T>& made = decoded_ ? *decoded_ : decoded_.emplace(T{});
    decode(records.payload(index), encoding, made.payload);
    static_cast<metadata&>(made) = records.about(index);
    return made;
  }

private:
  void swap_hand() noexcept override {
    hand_.clear();
    hand_.swap(waiting_);
  }

  void refuse_messages_in_hand() noexcept override {
    for (message<T>& each : hand_) {
      each.nack(reason());
    }
  }

  std::vector<receipt> take_receipts() override {
    std::vector<receipt> all;
    for (message<T>& each : std::exchange(waiting_, {})) {
      all.push_back(std::move(each.receipt));
    }
    return all;
  }

  batch waiting_;
  batch hand_;
  std::optional<message<T>> decoded_;
};

/// The stage that reads a queue.
template <class T>
struct reading {
  using value_type = message<T>;

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    const progress state = from->refill(scope->waker());
    for (message<T>* each; demand > 0 && (each = from->next()) != nullptr;) {
      demand = emit(message<T>{std::move(*each)}) ? demand - 1 : 0;
    }
    return state;
  }

  queue<T>* from;
  run_scope* scope;
};

/// The queues that one side of a channel writes to.
class fanout {
public:
  [[nodiscard]] bool has_room(const waker* writer = nullptr) const;
  task<> room() const;

  void join() noexcept { ++writers_; }

  /// The last writer to leave ends the queues.
  void leave();

  /// Gives each queue a copy, and leaves `batch` empty.
  template <class T>
  void deliver(std::vector<message<T>>& batch) const {
    for (std::size_t each = 1; each < queues.size(); ++each) {
      std::vector<message<T>> copies;
      copies.reserve(batch.size());
      for (const message<T>& one : batch) {
        copies.push_back(one.with(one.payload));
      }
      static_cast<queue<T>&>(*queues[each]).push(copies);
    }
    static_cast<queue<T>&>(*queues.front()).push(batch);
  }

  void deliver(record_batch batch) const;

  std::vector<std::shared_ptr<queue_base>> queues;

private:
  std::atomic<std::size_t> writers_ = 0;
};

} // namespace weir::messaging::detail
