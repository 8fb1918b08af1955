#pragma once

#include "weir/messaging/codec.hpp"
#include "weir/messaging/record_batch.hpp"

#include <deque>
#include <mutex>

namespace weir::messaging::detail {

/// About the most bytes of records that wait in one queue, or are fetched at a time.
inline constexpr std::size_t max_waiting_bytes = std::size_t{4} << 20U;

/// What waits for one reader: batches of records or, in a `queue<T>`, messages, but never both.
/// Writers put in whole batches and then wait for room, so it holds at most its capacity and one
/// batch for each writer. Any thread may write.
class queue_base {
public:
  virtual ~queue_base() = default;

  /// If not, any `writer` is woken when that may have changed.
  [[nodiscard]] bool has_room(const waker* writer = nullptr);

  void push(record_batch more);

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

  /// Pulls as a stage of batches would, up to `demand` records in all.
  template <class Emit>
  progress pull_records(const waker& reader, std::size_t demand, Emit&& emit) {
    progress state = refill(reader);
    while (state == progress::ready && demand > 0) {
      record_batch part = records.take(demand);
      demand -= part.size();
      if (!emit(std::move(part)) || demand == 0) {
        break;
      }
      state = refill(reader);
    }
    return state;
  }

  /// As `close`, and refuses what is in hand too.
  void abandon(const error& reason) noexcept;

  /// Those in hand.
  record_batch records;

  // Fixed before anything runs.

  std::size_t capacity = 1;
  format encoding = format::binary;

  /// Deals with a record that cannot be decoded. Gives false if no later one may be read.
  std::function<bool(record&, const error&)> undecodable;

protected:
  /// Unlocks, and wakes the reader.
  void added(std::unique_lock<std::mutex>& lock, std::size_t count);
  void reject_first(const error& reason);

  mutable std::mutex mutex_;
  std::size_t size_ = 0;
  bool ended_ = false;
  std::size_t in_hand_ = 0; // The reader's own, in messages.

private:
  virtual void swap_hand() noexcept {}
  virtual void refuse_messages_in_hand() noexcept {}
  virtual std::vector<receipt> take_receipts() { return {}; }

  [[nodiscard]] bool full() const noexcept;
  void take_hand();
  void wake_all(std::unique_lock<std::mutex>& lock);

  std::deque<record_batch> batches_;
  std::size_t bytes_ = 0;
  waker reader_;
  std::vector<waker> writers_;
  std::uint64_t received_ = 0;
  std::optional<error> failure_;
  std::optional<error> reason_;
  std::atomic<bool> closed_ = false; // Its release publishes `reason_`.
  bool exhausted_ = false;
  bool spoiled_ = false; // The reader's own.
};

} // namespace weir::messaging::detail
