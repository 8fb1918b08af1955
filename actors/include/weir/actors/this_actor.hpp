#pragma once

#include "weir/actors/detail/active_trace.hpp"
#include "weir/actors/detail/this_thread.hpp"
#include "weir/actors/detail/timer.hpp"

#include <coroutine>
#include <cstdint>

namespace weir {

/// The running actor. Like all of this file, it throws `errc::invalid_argument` outside one.
context& this_actor();

/// The time on the running actor's clock.
time_point now();

/// A random number from the running actor's system, which the test kit seeds.
std::uint64_t random();

namespace detail {

class [[nodiscard]] pause {
public:
  static constexpr time_point after_others = time_point::min();

  explicit pause(time_point until) noexcept : until_{until} {}

  auto operator co_await() const noexcept { return awaiter{until_}; }

private:
  class awaiter final : public std::suspend_always, timer {
  public:
    explicit awaiter(time_point until) noexcept : until_{until} {}

    void await_suspend(std::coroutine_handle<> waiter) {
      waiter_.hold(waiter);
      until_ == after_others ? start_after_others() : start(until_);
    }

  private:
    void expired() noexcept override { waiter_.resume(); }

    time_point until_;
    suspended waiter_;
  };

  time_point until_;
};

} // namespace detail

inline detail::pause sleep_until(time_point moment) noexcept {
  return detail::pause{moment};
}

/// Suspends the coroutine for `delay` from now, without holding a thread.
inline detail::pause sleep(duration delay) {
  return detail::pause{later(now(), delay)};
}

/// Lets other actors run, and a stop arrive, in the middle of a long computation.
inline detail::pause yield() noexcept {
  return detail::pause{detail::pause::after_others};
}

} // namespace weir
