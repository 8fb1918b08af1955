#pragma once

#include "weir/streams/map_async.hpp"
#include "weir/streams/sources.hpp"

namespace weir {

/// A coroutine that may `co_yield` elements, and `co_await` whatever a task may. See
/// `from_generator`.
template <class T>
class [[nodiscard]] generator {
public:
  using value_type = T;

  struct promise_type : detail::pooled {
    generator get_return_object() noexcept { return generator{*this}; }
    std::suspend_always initial_suspend() const noexcept { return {}; }
    std::suspend_always final_suspend() noexcept { return pause(); }
    void return_void() const noexcept {}
    void unhandled_exception() noexcept { failure = std::current_exception(); }

    std::suspend_always yield_value(T element) {
      yielded.emplace(std::move(element));
      return pause();
    }

    std::suspend_always pause() noexcept {
      if (awaiting_in != nullptr) {
        std::exchange(awaiting_in, nullptr)->waker().wake();
      }
      return {};
    }

    std::optional<T> yielded;
    std::exception_ptr failure;
    run_scope* awaiting_in = nullptr; // Set while it is suspended in a `co_await`.
  };

  /// As a stage's `pull`.
  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit, run_scope& scope) {
    promise_type& frame = *frame_;
    const auto coroutine = handle::from_promise(frame);
    for (detail::outlet out{demand, emit}; frame.awaiting_in == nullptr;) {
      if (coroutine.done()) {
        return detail::ending<T>{frame.failure}.pull(0, emit);
      }
      if (out.room() == 0) {
        return progress::ready;
      }
      if (frame.yielded) {
        out(std::move(*frame.yielded));
        frame.yielded.reset();
      } else if (coroutine.resume(); !frame.yielded && !coroutine.done()) {
        frame.awaiting_in = &scope;
      }
    }
    return progress::waiting;
  }

private:
  using handle = std::coroutine_handle<promise_type>;

  struct destroy {
    void operator()(promise_type* frame) const noexcept { handle::from_promise(*frame).destroy(); }
  };

  explicit generator(promise_type& frame) noexcept : frame_{&frame} {}

  std::unique_ptr<promise_type, destroy> frame_;
};

namespace detail {

template <class Make>
class generating {
public:
  using value_type = element_of<std::invoke_result_t<Make&>>;

  generating(Make make, run_scope& scope)
      : make_{std::make_unique<Make>(std::move(make))}, coroutine_{(*make_)()}, scope_{&scope} {}

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    return coroutine_.pull(demand, emit, *scope_);
  }

private:
  std::unique_ptr<Make> make_; // The coroutine points to its captures.
  generator<value_type> coroutine_;
  run_scope* scope_;
};

} // namespace detail

/// What the `generator` that `make()` returns yields. Each run has its own, which is resumed only
/// while there is demand, and destroyed on a cancel. A lambda's captures last as long as it does.
template <std::copy_constructible Make>
  requires std::invocable<Make&>
auto from_generator(Make make) {
  return pipeline{
      [make = std::move(make)](run_scope& scope) { return detail::generating<Make>{make, scope}; }};
}

/// The one element that `co_await make()` gives. Each run calls `make` at its first demand.
template <std::copy_constructible Make>
  requires std::invocable<Make&>
auto from_task(Make make) {
  return range(0, 1) | map_async(1, [make = std::move(make)](int) mutable { return make(); });
}

} // namespace weir
