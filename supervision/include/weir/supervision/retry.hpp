#pragma once

#include "weir/actors/retry_options.hpp"
#include "weir/actors/when.hpp"

#include <functional>

namespace weir {

/// Calls `call` until it succeeds, and throws its last error if it never does.
template <std::invocable Call>
task<detail::eventual_result_t<Call&>> retry(retry_options options, Call call) {
  for (std::uint64_t made = 1;; ++made) {
    try {
      co_return co_await detail::call_as_task(std::ref(call));
    } catch (...) {
      if (!options.allows_more_than(made)
          || (options.when && !options.when(error::from(std::current_exception())))) {
        throw;
      }
    }
    co_await sleep(options.backoff.delay(made, random()));
  }
}

} // namespace weir
