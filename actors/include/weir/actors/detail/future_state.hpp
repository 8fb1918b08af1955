#pragma once

#include "weir/actors/detail/active_trace.hpp"
#include "weir/actors/detail/endpoint.hpp"
#include "weir/actors/detail/this_thread.hpp"
#include "weir/actors/detail/timer.hpp"

#include <atomic>
#include <coroutine>
#include <optional>
#include <variant>

namespace weir::detail {

template <class T>
using stored = std::conditional_t<std::is_void_v<T>, std::monostate, T>;

class future_state;

struct abandon_state {
  void operator()(future_state* state) const noexcept;
};

struct break_promise {
  void operator()(future_state* state) const noexcept;
};

using future_share = std::unique_ptr<future_state, abandon_state>;
using promise_share = std::unique_ptr<future_state, break_promise>;

class future_listener {
public:
  virtual void ready() noexcept = 0;

protected:
  ~future_listener() = default;
};

/// What a promise and its future share. It needs no reference count: one exchange on `status_`
/// decides which side frees it. It is also the signal that wakes the awaiting actor.
class future_state : public envelope {
public:
  using envelope::envelope;

  // The promise's side.

  /// Hands over the value or the failure. Returns false if no one wants it any more.
  bool publish() noexcept;
  void fail(error reason) noexcept;
  [[nodiscard]] bool abandoned() const noexcept {
    return status_.load(std::memory_order_relaxed) == status::abandoned;
  }

  // The future's side.

  /// Makes this the reply to a message, which is a dead letter if it comes too late.
  void expect_reply(endpoint& target, const envelope_type& question, duration timeout) noexcept;

  [[nodiscard]] bool ready() const noexcept {
    return status_.load(std::memory_order_acquire) == status::ready;
  }

  /// Has `listener` called in the running actor. Returns false if the result is here already.
  bool listen_in_actor(future_listener& listener);

  /// Has `listener` called on the thread that publishes. Returns false likewise.
  bool listen_anywhere(future_listener& listener) noexcept;

  /// Holds an ordinary thread. At the deadline it gives up `share` and returns the timeout.
  static std::optional<error> block(future_share& share);

  /// Gives up the future's share. It must not be used again.
  void abandon() noexcept;

  [[nodiscard]] error timed_out() const;

  static void open(envelope* sealed) noexcept;

  std::optional<error> failure;
  time_point deadline = never;       // The future's own.
  time_point asker_deadline = never; // Fixed before the promise travels.
  endpoint_ptr anchor; // Keeps the system alive; while an actor listens, it is that actor.

private:
  enum class status : std::uint8_t { pending, listened_for, ready, abandoned };

  void wake_actor() noexcept;
  void discard_unwanted() noexcept;

  // Each side's release of `status_` pairs with the other's acquire.
  std::atomic<status> status_ = status::pending;
  bool by_mailbox_ = false;
  bool asked_by_thread_ = false;
  future_listener* listener_ = nullptr;
  const envelope_type* question_ = nullptr;
  time_point asked_at_;
};

template <class T>
struct state_of final : future_state {
  state_of() noexcept : future_state{kind} {}

  static constexpr envelope_type kind{lane::signal, "reply", &destroy_as<state_of>, &open};
  std::optional<stored<T>> value;
};

/// Suspends a coroutine until a future is ready or its deadline passes.
class future_awaiter : future_listener, timer {
public:
  explicit future_awaiter(future_share state) noexcept : state_{std::move(state)} {}

  // A ready future still yields at the end of a time slice, so that a loop of them can be stopped.
  [[nodiscard]] bool await_ready() const noexcept {
    return (!state_ || state_->ready()) && !slice_over();
  }
  bool await_suspend(std::coroutine_handle<> waiter);

protected:
  ~future_awaiter() = default;

  future_share state_;
  std::optional<error> too_late_;

private:
  void ready() noexcept final;
  void expired() noexcept final;

  suspended waiter_;
  bool listening_ = false;
};

} // namespace weir::detail
