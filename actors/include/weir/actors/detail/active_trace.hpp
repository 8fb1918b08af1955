#pragma once

#include <coroutine>
#include <utility>

// How a trace context follows the code that runs under it. With none set, each step is one test.
namespace weir::detail {

struct trace_node;

void retain(trace_node& shared) noexcept;
void release(trace_node& shared) noexcept;

/// A counted pointer to a trace context, or null.
class trace_ptr {
public:
  trace_ptr() = default;
  explicit trace_ptr(trace_node* target) noexcept : target_{target} {
    if (target_ != nullptr) [[unlikely]] {
      retain(*target_);
    }
  }
  trace_ptr(const trace_ptr& other) noexcept : trace_ptr{other.target_} {}
  trace_ptr(trace_ptr&& other) noexcept : target_{std::exchange(other.target_, nullptr)} {}
  trace_ptr& operator=(trace_ptr other) noexcept {
    std::swap(target_, other.target_);
    return *this;
  }
  ~trace_ptr() {
    if (target_ != nullptr) [[unlikely]] {
      release(*target_);
    }
  }

  [[nodiscard]] trace_node* get() const noexcept { return target_; }
  explicit operator bool() const noexcept { return target_ != nullptr; }

private:
  trace_node* target_ = nullptr;
};

/// The context of the code that this thread is running. A `trace_activation` keeps it alive.
inline thread_local constinit trace_node* active_trace = nullptr;

/// Makes a context, or none, the active one for a scope. That must not span a `co_await`.
class trace_activation {
public:
  explicit trace_activation(trace_ptr trace = {}) noexcept
      : kept_{std::move(trace)}, outer_{std::exchange(active_trace, kept_.get())} {}
  trace_activation(const trace_activation&) = delete;
  trace_activation& operator=(const trace_activation&) = delete;
  ~trace_activation() { active_trace = outer_; }

private:
  trace_ptr kept_;
  trace_node* outer_;
};

/// A coroutine that an actor's run loop will resume, in the trace that it was suspended in.
class suspended {
public:
  void hold(std::coroutine_handle<> waiter) noexcept {
    waiter_ = waiter;
    if (active_trace != nullptr) [[unlikely]] {
      trace_ = trace_ptr{active_trace};
    }
  }

  /// May destroy this.
  void resume() {
    if (trace_) [[unlikely]] {
      const trace_activation active{std::move(trace_)};
      waiter_.resume();
    } else {
      waiter_.resume();
    }
  }

private:
  std::coroutine_handle<> waiter_;
  trace_ptr trace_;
};

} // namespace weir::detail
