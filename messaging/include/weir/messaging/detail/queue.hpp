#pragma once

#include "weir/messaging/message.hpp"

#include <algorithm>
#include <mutex>

namespace weir::messaging::detail {

/// The messages that wait for one reader. Writers put in whole batches and then wait for room, so
/// it holds at most its capacity and one batch for each writer. Any thread may write.
class queue_base {
public:
  virtual ~queue_base() = default;

  /// If not, any `writer` is woken when that may have changed.
  [[nodiscard]] bool has_room(const waker* writer = nullptr);

  /// No more will come. The reader gets `failure`, if any, after what is here.
  void end(std::optional<error> failure = {});

  /// Refuses what is here, and all that comes. The first reason stands.
  void close(const error& reason);
  [[nodiscard]] bool closed() const noexcept { return closed_.load(std::memory_order_acquire); }
  [[nodiscard]] const error& reason() const noexcept { return *reason_; }

  [[nodiscard]] std::uint64_t received() const;
  [[nodiscard]] std::size_t waiting() const;

  // For the reader.

  /// Has a batch in hand, or else wakes `reader` later.
  progress refill(const waker& reader);
  [[nodiscard]] bool exhausted() const noexcept { return exhausted_; }

  /// Refuses what is left in hand, after `close`.
  virtual void refuse_hand() noexcept = 0;

  std::size_t capacity = 1;

protected:
  /// Unlocks, and wakes the reader.
  void added(std::unique_lock<std::mutex>& lock, std::size_t count);

  mutable std::mutex mutex_;
  std::size_t size_ = 0;
  bool ended_ = false;
  std::size_t in_hand_ = 0; // The reader's own.

private:
  virtual void swap_hand() noexcept = 0;
  virtual std::vector<receipt> take_receipts() = 0;
  void wake_all(std::unique_lock<std::mutex>& lock);

  waker reader_;
  std::vector<waker> writers_;
  std::uint64_t received_ = 0;
  std::optional<error> failure_;
  std::optional<error> reason_;
  std::atomic<bool> closed_ = false; // Its release publishes `reason_`.
  bool exhausted_ = false;
};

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

  /// The next message in hand, which is valid until `refill`, or null.
  message<T>* next() noexcept {
    return in_hand_ == 0 || closed() ? nullptr : &hand_[hand_.size() - in_hand_--];
  }

  void refuse_hand() noexcept override {
    for (message<T>& each : hand_) {
      each.nack(reason());
    }
  }

private:
  void swap_hand() noexcept override {
    hand_.clear();
    hand_.swap(waiting_);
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
    if (batch.empty()) {
      return;
    }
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

  std::vector<std::shared_ptr<queue_base>> queues;

private:
  std::atomic<std::size_t> writers_ = 0;
};

} // namespace weir::messaging::detail
