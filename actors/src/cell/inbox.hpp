#pragma once

#include "weir/actors/detail/envelope.hpp"

#include <atomic>

namespace weir::detail {

/// The part of a mailbox that senders touch: a lock-free stack that the actor takes whole. Its
/// head also says whether the actor is idle, so one operation both sends and decides who wakes it.
///
/// A sender's release pairs with the acquire in `take_all`, and the release in `try_idle` with the
/// acquire in `claim`.
class inbox {
public:
  enum class state : std::uint8_t { pushed, idle, closed };

  /// Pushes, unless the actor is idle or has stopped.
  state push(envelope* sealed) noexcept {
    envelope* head = head_.load(std::memory_order_acquire);
    do {
      if (head == idle_mark() || head == closed_mark()) {
        return head == idle_mark() ? state::idle : state::closed;
      }
      sealed->next = head;
    } while (!head_.compare_exchange_weak(head, sealed, std::memory_order_release,
                                          std::memory_order_acquire));
    return state::pushed;
  }

  /// Takes an idle actor, which the caller then owns until it has posted it.
  bool claim() noexcept {
    envelope* expected = idle_mark();
    return head_.load(std::memory_order_relaxed) == expected
           && head_.compare_exchange_strong(expected, nullptr, std::memory_order_acquire,
                                            std::memory_order_relaxed);
  }

  /// The envelopes, newest first.
  envelope* take_all() noexcept {
    return head_.load(std::memory_order_relaxed) == nullptr
               ? nullptr
               : head_.exchange(nullptr, std::memory_order_acquire);
  }

  /// Fails if something has arrived. On success the actor is no longer the caller's.
  bool try_idle() noexcept {
    envelope* expected = nullptr;
    return head_.compare_exchange_strong(expected, idle_mark(), std::memory_order_release,
                                         std::memory_order_relaxed);
  }

  [[nodiscard]] bool idle() const noexcept {
    return head_.load(std::memory_order_relaxed) == idle_mark();
  }

  envelope* close() noexcept { return head_.exchange(closed_mark(), std::memory_order_acq_rel); }

private:
  static envelope* idle_mark() noexcept { return reinterpret_cast<envelope*>(&marks[0]); }
  static envelope* closed_mark() noexcept { return reinterpret_cast<envelope*>(&marks[1]); }

  static inline std::uint64_t marks[2]; // Only their addresses matter.

  std::atomic<envelope*> head_ = nullptr;
};

} // namespace weir::detail
