#pragma once

#include "weir/actors/detail/future_state.hpp"
#include "weir/actors/task.hpp"

namespace weir {

/// The right to complete a future, once, from any thread. Dropping it unanswered fails the future
/// with `errc::broken_promise`. The promise of a message that was told, not asked, is empty, and
/// completing it does nothing.
template <class T>
class promise {
public:
  promise() = default;
  explicit promise(detail::promise_share state) noexcept : state_{std::move(state)} {}

  /// Returns false if no one is waiting any more.
  bool set(detail::stored<T> value) {
    if (!state_) {
      return false;
    }
    static_cast<detail::state_of<T>&>(*state_).value.emplace(std::move(value));
    return state_.release()->publish();
  }

  bool set()
    requires std::is_void_v<T>
  {
    return set({});
  }

  void fail(error reason) noexcept {
    if (state_) {
      state_.release()->fail(std::move(reason));
    }
  }

  /// False once completed, or once the future has been dropped or has timed out.
  [[nodiscard]] bool wanted() const noexcept { return state_ && !state_->abandoned(); }

  /// When the asker stops waiting, on this system's clock even if it asked from another node.
  [[nodiscard]] time_point deadline() const noexcept {
    return state_ ? state_->asker_deadline : never;
  }

  [[nodiscard]] detail::promise_share share() && noexcept { return std::move(state_); }

private:
  detail::promise_share state_;
};

namespace detail {

enum class on_failure : bool { raise, report };

[[noreturn]] void throw_already_taken();

/// A null state stands for a `void` result that was ready from the start.
template <class T, on_failure Mode>
class [[nodiscard]] basic_future {
public:
  using value_type = std::conditional_t<Mode == on_failure::raise, T, result<T>>;

  explicit basic_future(future_share state) noexcept : state_{std::move(state)} {}

  [[nodiscard]] bool ready() const noexcept { return !state_ || state_->ready(); }

  /// Holds an ordinary thread until the result is here. Inside an actor that could deadlock, so it
  /// throws `errc::would_block` there: use `co_await`.
  value_type get() {
    if (const auto too_late = future_state::block(state_)) {
      return failing(*too_late);
    }
    return take(future_share{std::move(state_)}.get());
  }

  /// The same future, giving a `result<T>` instead of throwing.
  basic_future<T, on_failure::report> as_result() && noexcept {
    return basic_future<T, on_failure::report>{std::move(state_)};
  }

  /// The same future, failing with `errc::timeout` if it is not ready by `deadline`.
  basic_future until(time_point deadline) && noexcept {
    if (state_) {
      state_->deadline = std::min(state_->deadline, deadline);
    }
    return std::move(*this);
  }

  auto operator co_await() && noexcept { return awaiter{std::move(state_)}; }

  [[nodiscard]] future_share share() && noexcept { return std::move(state_); }

private:
  struct awaiter final : future_awaiter {
    using future_awaiter::future_awaiter;

    value_type await_resume() { return too_late_ ? failing(*too_late_) : take(state_.get()); }
  };

  static value_type failing(const error& reason) {
    if constexpr (Mode == on_failure::raise) {
      reason.raise();
    } else {
      return tl::make_unexpected(reason);
    }
  }

  static value_type take(future_state* state) {
    if (state != nullptr && state->failure) {
      return failing(*state->failure);
    }
    if constexpr (std::is_void_v<T>) {
      return value_type();
    } else {
      if (state == nullptr) [[unlikely]] {
        throw_already_taken();
      }
      return std::move(*static_cast<state_of<T>*>(state)->value);
    }
  }

  future_share state_;
};

} // namespace detail

/// A result that is already on its way. Take it once: `co_await` in an actor, `get()` on an
/// ordinary thread. Dropping it cancels the wait, but not the work.
template <class T = void>
using future = detail::basic_future<T, detail::on_failure::raise>;

/// A future that gives a `result<T>` instead of throwing.
template <class T = void>
using try_future = detail::basic_future<T, detail::on_failure::report>;

/// A promise and its future, for a result that a callback or another thread supplies.
template <class T = void>
std::pair<promise<T>, future<T>> make_promise() {
  auto* state = new detail::state_of<T>;
  return {promise<T>{detail::promise_share{state}}, future<T>{detail::future_share{state}}};
}

namespace detail {

/// As `make_promise`, for a future that an ordinary thread may wait for on `anchor`'s engine.
template <class T>
std::pair<promise<T>, future<T>> make_promise_at(endpoint& anchor) {
  auto* state = new state_of<T>;
  state->anchor = endpoint_ptr{&anchor};
  return {promise<T>{promise_share{state}}, future<T>{future_share{state}}};
}

/// Completes `outcome` with what `body` returns or throws.
template <class T, std::invocable Body>
void fulfil(promise<T>& outcome, Body&& body) noexcept {
  auto failure = guarded([&] {
    if constexpr (std::is_void_v<T>) {
      body();
      outcome.set();
    } else {
      outcome.set(body());
    }
  });
  if (failure) {
    outcome.fail(std::move(*failure));
  }
}

/// Completes `outcome` with what `awaited` gives or throws.
template <class T, awaitable Awaitable>
task<> fulfil_later(promise<T> outcome, Awaitable awaited) {
  std::optional<error> failure;
  try {
    // The temporary is gone, with all that it holds, before the waiter hears.
    if constexpr (std::is_void_v<T>) {
      co_await Awaitable(std::move(awaited));
      outcome.set();
    } else {
      T value = co_await Awaitable(std::move(awaited));
      outcome.set(std::move(value));
    }
  } catch (...) {
    failure = error::from(std::current_exception());
  }
  // Only now has this thread let go of the exception, by a count that ThreadSanitizer cannot see.
  if (failure) {
    outcome.fail(std::move(*failure));
  }
}

} // namespace detail
} // namespace weir
