#pragma once

#include "envelope_queue.hpp"

#include "weir/actors/detail/waiting_send.hpp"
#include "weir/actors/spawn_options.hpp"

#include <algorithm>
#include <deque>
#include <mutex>

namespace weir::detail {

/// Holds the messages of an actor that chose to drop some. It has a lock, because a sender must be
/// able to take a message out while the actor is busy.
class lossy_queue {
public:
  struct outcome {
    owned<envelope> refused; ///< Dropped, or given back.
    bool closed = false;
    bool was_empty = false;
  };

  explicit lossy_queue(mailbox_options options) noexcept : options_{options} {}

  outcome push(owned<envelope> sealed) { return push(std::move(sealed), options_.when_full); }

  outcome push(owned<envelope> sealed, overflow when_full) {
    const std::scoped_lock lock{mutex_};
    outcome made{.refused = nullptr, .closed = closed_, .was_empty = queue_.empty()};
    const bool full = is_message(sealed) && messages_ >= options_.capacity;
    if (closed_ || (full && when_full == overflow::reject)) {
      made.refused = std::move(sealed);
      return made;
    }
    if (full && when_full != overflow::keep) {
      const auto victim =
          when_full == overflow::drop_oldest
              ? std::find_if(queue_.begin(), queue_.end(), is_message)
              : std::prev(std::find_if(queue_.rbegin(), queue_.rend(), is_message).base());
      made.refused = std::move(*victim);
      queue_.erase(victim);
    } else if (is_message(sealed)) {
      ++messages_;
    }
    queue_.push_back(std::move(sealed));
    return made;
  }

  /// The sender goes on under the lock, so that its next message cannot get in first.
  void admit(waiting_send& waiting) {
    const std::scoped_lock lock{mutex_};
    if (owned<letter> message = waiting.admit()) {
      queue_.emplace_back(std::move(message));
      ++messages_;
    }
  }

  owned<envelope> pop() noexcept {
    const std::scoped_lock lock{mutex_};
    if (queue_.empty()) {
      return nullptr;
    }
    owned<envelope> first = std::move(queue_.front());
    queue_.pop_front();
    messages_ -= is_message(first) ? 1U : 0U;
    return first;
  }

  void close() noexcept {
    const std::scoped_lock lock{mutex_};
    closed_ = true;
  }

  [[nodiscard]] std::uint32_t size() const noexcept {
    const std::scoped_lock lock{mutex_};
    return messages_;
  }

private:
  static bool is_message(const owned<envelope>& sealed) noexcept {
    return sealed->type->travels == lane::message;
  }

  mailbox_options options_;
  mutable std::mutex mutex_;
  std::deque<owned<envelope>> queue_;
  std::uint32_t messages_ = 0;
  bool closed_ = false;
};

} // namespace weir::detail
