#pragma once

#include "weir/actors/future.hpp"

namespace weir {
namespace detail {

void offload(owned<envelope> action);

} // namespace detail

/// Calls `function` on the system's pool for blocking work, so that no actor waits behind it.
/// Cancelling skips a call that has not begun but cannot interrupt one that has: capture by value.
template <std::invocable Function>
future<std::invoke_result_t<Function&>> blocking(Function function) {
  auto [answer, outcome] = make_promise<std::invoke_result_t<Function&>>();
  detail::offload(detail::make_action<detail::lane::signal>(
      [done = std::move(answer), function = std::move(function)]() mutable {
        if (done.wanted()) {
          detail::fulfil(done, function);
        }
      }));
  return std::move(outcome);
}

} // namespace weir
