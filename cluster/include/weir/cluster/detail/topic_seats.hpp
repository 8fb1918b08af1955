#pragma once

#include "weir/streams/buffer.hpp"
#include "weir/streams/detail/batch.hpp"

#include <algorithm>
#include <list>
#include <mutex>

namespace weir::detail {

/// A member's subscribers to one topic. Unlike those of a hot stream, each has a buffer of its own
/// choice, which works before its stream is run. Any thread may call any member.
template <class T>
class topic_seats {
  struct seat {
    queue_store<T, buffer_options, untimed> queue;
    waker reader{}; // Set only while it waits.
    std::optional<error> failure{};
  };

public:
  using place = typename std::list<seat>::iterator;

  place join(const buffer_options& slack) {
    const std::scoped_lock lock{mutex_};
    return seats_.insert(seats_.end(), seat{{slack, untimed{}}});
  }

  void leave(place own) noexcept {
    const std::scoped_lock lock{mutex_};
    seats_.erase(own);
    admit();
  }

  /// As `channel::take`, for up to `demand` messages. A failure follows what is held.
  progress take(place own, batch<T>& into, std::size_t demand, const waker& reader) {
    const std::scoped_lock lock{mutex_};
    if (own->queue.empty()) {
      if (const auto& end = own->failure ? own->failure : closed_) {
        end->raise();
      }
      own->reader = reader;
      return progress::waiting;
    }
    for (; demand > 0 && !own->queue.empty(); --demand) {
      into.push(own->queue.take());
    }
    admit();
    return progress::ready;
  }

  /// Gives each a copy. The future is ready once all have room, and the next call must wait for it.
  future<> deliver(const T& message) {
    const std::scoped_lock lock{mutex_};
    for (seat& each : seats_) {
      if (!each.failure) {
        each.failure = guarded([&] { each.queue.put(T(message), {}); });
        std::exchange(each.reader, {}).wake();
      }
    }
    if (has_room()) {
      return future<>{nullptr};
    }
    auto [made, room] = make_promise<>();
    room_ = std::move(made);
    return std::move(room);
  }

  void close(error why) noexcept {
    const std::scoped_lock lock{mutex_};
    closed_ = std::move(why);
    for (seat& each : seats_) {
      std::exchange(each.reader, {}).wake();
    }
  }

private:
  [[nodiscard]] bool has_room() const noexcept {
    return std::ranges::all_of(seats_, [](const seat& each) { return each.queue.room() > 0; });
  }

  void admit() noexcept {
    if (room_.wanted() && has_room()) {
      room_.set();
    }
  }

  std::mutex mutex_;
  std::list<seat> seats_;
  promise<void> room_;
  std::optional<error> closed_;
};

} // namespace weir::detail
