#pragma once

#include "weir/actors/backoff.hpp"
#include "weir/actors/when.hpp"

#include <functional>

namespace weir {

struct retry_options {
  /// Calls in all, with the first.
  std::uint32_t attempts = 3;
  weir::backoff backoff{.first = std::chrono::milliseconds{100}};

  /// Which errors deserve another call; by default all. For a request that must not take effect
  /// twice, pass `&error::never_handled`.
  std::function<bool(const error&)> when{};
};

/// Calls `call` until it succeeds, and throws its last error if it never does.
template <std::invocable Call>
task<detail::eventual_result_t<Call&>> retry(retry_options options, Call call) {
  for (std::uint32_t made = 1;; ++made) {
    try {
      co_return co_await detail::call_as_task(std::ref(call));
    } catch (...) {
      if (made >= options.attempts
          || (options.when && !options.when(error::from(std::current_exception())))) {
        throw;
      }
    }
    co_await sleep(options.backoff.delay(made, random()));
  }
}

} // namespace weir
