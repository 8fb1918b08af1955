#pragma once

#include "weir/streams/detail/batch.hpp"
#include "weir/streams/detail/fifo.hpp"
#include "weir/streams/detail/ports.hpp"
#include "weir/streams/detail/single_use.hpp"
#include "weir/streams/detail/stream_host.hpp"
#include "weir/streams/hot/options.hpp"

#include <list>
#include <mutex>

namespace weir::detail {

error feeder_stopped();
error submitted_after_close();

/// The subscribers of a hot stream, each with a queue. Any thread may call any member.
template <std::copy_constructible T>
class audience {
  struct seat {
    fifo<T> queue;
    waker reader; // Set only while it waits.
  };

public:
  using place = typename std::list<seat>::iterator;

  /// There is no room until `quorum` have joined, nor later while there is no one, unless it is 0.
  audience(const hot_options& options, std::size_t quorum) : options_{options}, quorum_{quorum} {
    expect_at_least_one(std::min(options.elements, options.bytes), "a subscriber's buffer");
  }

  // The subscribers' side.

  place join() {
    const std::scoped_lock lock{mutex_};
    seat added;
    for (std::size_t each = 0; each < latest_.size(); ++each) {
      added.queue.push(T(latest_[each]));
    }
    const auto joined = seats_.insert(seats_.end(), std::move(added));
    full_ += is_full(*joined);
    quorum_ = seats_.size() >= quorum_ ? std::min<std::size_t>(quorum_, 1) : quorum_;
    admit();
    return joined;
  }

  void leave(place own) noexcept {
    const std::scoped_lock lock{mutex_};
    full_ -= is_full(*own);
    seats_.erase(own);
    admit();
  }

  /// As `channel::take`, but no more than `demand`, so that the queue's bound is exact.
  progress take(place own, batch<T>& into, std::size_t demand, const waker& reader) {
    const std::scoped_lock lock{mutex_};
    if (own->queue.empty()) {
      if (end_ && waiting_.empty()) {
        value_or_raise(*end_);
        return progress::done;
      }
      own->reader = reader;
      return progress::waiting;
    }
    full_ -= is_full(*own);
    for (; demand > 0 && !own->queue.empty(); --demand) {
      into.push(own->queue.pop());
    }
    full_ += is_full(*own);
    admit();
    return progress::ready;
  }

  // The feeders' side.

  future<> submit(T&& element, const stream_host& host) {
    const std::scoped_lock lock{mutex_};
    expect_open();
    admit();
    if (waiting_.empty() && has_room()) {
      deliver(std::move(element));
      return future<>{nullptr};
    }
    // Or a loop of submits that time out would pile up behind one that is still wanted.
    while (!waiting_.empty() && !waiting_.back().second.wanted()) {
      waiting_.pop_back();
    }
    auto [accepted, wait] = host.make_promise();
    waiting_.emplace_back(std::move(element), std::move(accepted));
    return std::move(wait);
  }

  std::size_t offer(T&& element) {
    const std::scoped_lock lock{mutex_};
    expect_open();
    return deliver(std::move(element));
  }

  /// Takes those of `elements` that fit, and gives the room left. At 0, `feeder` is woken later.
  std::size_t put(batch<T>& elements, const waker& feeder) {
    const std::scoped_lock lock{mutex_};
    elements.drain(free_room(), [this](T&& element) {
      deliver(std::move(element));
      return has_room();
    });
    if (!has_room()) {
      feeder_ = feeder;
    }
    return free_room();
  }

  /// Only the first call counts.
  void close(result<void> outcome) noexcept {
    const std::scoped_lock lock{mutex_};
    if (!end_) {
      end_ = std::move(outcome);
      admit();
      wake_all();
    }
  }

  void feeder_gone() noexcept { close(tl::make_unexpected(feeder_stopped())); }

  [[nodiscard]] std::size_t size() const {
    const std::scoped_lock lock{mutex_};
    return seats_.size();
  }

private:
  void expect_open() const {
    if (end_) {
      throw submitted_after_close();
    }
  }

  [[nodiscard]] bool is_full(const seat& one) const noexcept {
    return one.queue.size() >= options_.elements || one.queue.bytes() >= options_.bytes;
  }

  [[nodiscard]] bool has_room() const noexcept { return full_ == 0 && seats_.size() >= quorum_; }

  [[nodiscard]] std::size_t free_room() const noexcept {
    std::size_t room = has_room() ? options_.elements : 0;
    for (auto each = seats_.begin(); room > 0 && each != seats_.end(); ++each) {
      room = std::min(room, options_.elements - each->queue.size());
    }
    return room;
  }

  /// Returns how many had no room for it.
  std::size_t deliver(T&& element) {
    const std::size_t dropped = full_;
    for (seat& each : seats_) {
      if (!is_full(each)) {
        each.queue.push(T(element));
        full_ += is_full(each);
        std::exchange(each.reader, {}).wake();
      }
    }
    if (options_.replay > 0) {
      latest_.push(std::move(element));
      while (latest_.size() > options_.replay
             || (latest_.size() > 1 && latest_.bytes() > options_.bytes)) {
        latest_.pop();
      }
    }
    return dropped;
  }

  /// Lets in whoever waits for room.
  void admit() noexcept {
    while (!waiting_.empty() && (has_room() || !waiting_.front().second.wanted())) {
      if (auto& first = waiting_.front(); first.second.wanted()) {
        fulfil(first.second, [&] { deliver(std::move(first.first)); });
      }
      waiting_.pop_front();
      if (end_ && waiting_.empty()) {
        wake_all();
      }
    }
    if (has_room()) {
      std::exchange(feeder_, {}).wake();
    }
  }

  void wake_all() noexcept {
    for (seat& each : seats_) {
      std::exchange(each.reader, {}).wake();
    }
  }

  const hot_options options_;
  mutable std::mutex mutex_;
  std::size_t quorum_;
  std::list<seat> seats_;
  std::size_t full_ = 0; // How many seats are.
  fifo<T> latest_;
  std::list<std::pair<T, promise<void>>> waiting_;
  waker feeder_;
  std::optional<result<void>> end_;
};

} // namespace weir::detail
