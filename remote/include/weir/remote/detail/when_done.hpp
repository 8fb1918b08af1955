#pragma once

#include "weir/actors/future.hpp"

namespace weir::detail {

/// Calls `then(state)` on the thread that completes the future, or now if that has happened.
template <std::invocable<future_state&> Then>
void when_done(future_share state, Then then) {
  struct listener final : future_listener, pooled {
    listener(future_share awaited, Then call) : state{std::move(awaited)}, then{std::move(call)} {}

    void ready() noexcept override {
      const std::unique_ptr<listener> self{this};
      then(*state);
    }

    future_share state;
    Then then;
  };
  auto* waiting = new listener{std::move(state), std::move(then)};
  if (!waiting->state->listen_anywhere(*waiting)) {
    waiting->ready();
  }
}

} // namespace weir::detail
