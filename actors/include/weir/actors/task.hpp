#pragma once

#include "weir/actors/detail/compiler.hpp"
#include "weir/actors/detail/pooled.hpp"

#include <concepts>
#include <coroutine>
#include <exception>
#include <optional>
#include <type_traits>
#include <utility>

namespace weir {

template <class T = void>
class task;

namespace detail {

struct task_frame;

class task_observer {
public:
  /// May destroy the task.
  virtual void finished(task_frame& frame) noexcept = 0;

protected:
  ~task_observer() = default;
};

struct task_frame : pooled {
  struct notify_observer : std::suspend_always {
    template <class Frame>
    void await_suspend(std::coroutine_handle<Frame> self) const noexcept {
      if (task_frame& frame = self.promise(); frame.observer != nullptr) {
        frame.observer->finished(frame);
      }
    }
  };

  std::suspend_always initial_suspend() const noexcept { return {}; }
  notify_observer final_suspend() const noexcept { return {}; }
  void unhandled_exception() noexcept { exception = std::current_exception(); }

  task_observer* observer = nullptr;
  std::exception_ptr exception;
};

template <class T>
struct task_result : task_frame {
  template <std::convertible_to<T> Value = T>
  void return_value(Value&& returned) {
    value.emplace(std::forward<Value>(returned));
  }

  std::optional<T> value;
};

template <>
struct task_result<void> : task_frame {
  void return_void() const noexcept {}
};

/// Owns a coroutine, whatever it returns.
class task_base {
public:
  task_base() = default;
  task_base(task_base&& other) noexcept
      : handle_{std::exchange(other.handle_, {})}, frame_{other.frame_} {}
  task_base& operator=(task_base&& other) noexcept {
    task_base taken{std::move(other)};
    std::swap(handle_, taken.handle_);
    frame_ = taken.frame_;
    return *this;
  }
  ~task_base() {
    if (handle_) {
      handle_.destroy();
    }
  }

  explicit operator bool() const noexcept { return static_cast<bool>(handle_); }

  /// Runs until the first real suspension. Returns true if the task has finished, and otherwise
  /// tells `observer` when it does. Returning, instead of resuming the awaiter, keeps the stack
  /// flat through any number of ready awaits, with no reliance on tail calls.
  bool start(task_observer& observer) {
    handle_.resume();
    frame_->observer = &observer;
    return handle_.done();
  }

  [[nodiscard]] bool done() const noexcept { return handle_.done(); }
  [[nodiscard]] task_frame& frame() const noexcept { return *frame_; }

protected:
  task_base(std::coroutine_handle<> handle, task_frame& frame) noexcept
      : handle_{handle}, frame_{&frame} {}

private:
  std::coroutine_handle<> handle_;
  task_frame* frame_ = nullptr;
};

} // namespace detail

/// A coroutine that runs inside an actor. It starts when awaited, and resumes only in that actor.
/// Destroying it cancels it: its locals are destroyed, along with whatever it was awaiting.
template <class T>
class [[nodiscard]] task : public detail::task_base {
public:
  using value_type = T;

  struct promise_type : detail::task_result<T> {
    task get_return_object() noexcept { return task{*this}; }
  };

  task() = default;

  /// The value of a finished task. Throws what the task threw.
  T take() {
    auto& outcome = static_cast<detail::task_result<T>&>(frame());
    if (outcome.exception) {
      std::rethrow_exception(outcome.exception);
    }
    if constexpr (!std::is_void_v<T>) {
      return std::move(*outcome.value);
    }
  }

  auto operator co_await() && noexcept { return awaiter{*this}; }

private:
  class awaiter final : detail::task_observer {
  public:
    explicit awaiter(task& awaited) noexcept : awaited_{awaited} {}

    bool await_ready() { return awaited_.start(*this); }
    void await_suspend(std::coroutine_handle<> waiter) noexcept { waiter_ = waiter; }
    T await_resume() { return awaited_.take(); }

  private:
    void finished(detail::task_frame& /*frame*/) noexcept override { waiter_.resume(); }

    task& awaited_;
    std::coroutine_handle<> waiter_;
  };

  explicit task(promise_type& frame) noexcept
      : task_base{std::coroutine_handle<promise_type>::from_promise(frame), frame} {}
};

/// A task, a future, or anything else with a member `operator co_await`.
template <class T>
concept awaitable = requires(T&& value) { std::move(value).operator co_await(); };

template <awaitable Awaitable>
using awaited_t = decltype(std::declval<Awaitable>().operator co_await().await_resume());

namespace detail {

template <class T>
struct eventual : std::type_identity<T> {};

template <awaitable T>
struct eventual<T> : std::type_identity<awaited_t<T>> {};

/// What a function gives, whether it returns it at once or through an awaitable.
template <class Function, class... Args>
using eventual_result_t = typename eventual<std::invoke_result_t<Function, Args...>>::type;

template <awaitable Awaitable>
task<awaited_t<Awaitable>> as_task(Awaitable awaited) {
  co_return co_await std::move(awaited);
}

template <class T>
task<T> as_task(task<T> already) {
  return already;
}

/// Calls a plain function or a coroutine as a task that owns the function and its arguments.
/// Owning them is what makes a capturing lambda safe to use as a coroutine.
template <class Function, class... Args>
task<eventual_result_t<Function&, Args...>> call_as_task(Function function, Args... args) {
  if constexpr (awaitable<std::invoke_result_t<Function&, Args...>>) {
    co_return co_await function(std::move(args)...);
  } else {
    co_return function(std::move(args)...);
  }
}

} // namespace detail
} // namespace weir
