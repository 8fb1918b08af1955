#pragma once

#include "weir/actors/context.hpp"

#include <functional>
#include <tuple>

namespace weir {

/// How to make each instance of a child. Every kind of child is an actor, or has one that stands
/// for it.
template <protocol_type Protocol>
struct child_spec {
  const detail::actor_type* type;
  std::function<void*(context&)> construct;
};

namespace detail {

template <class Actor, class... Args>
child_spec<protocol_of<Actor>> actor_child(Args... args) {
  using checked = typename checked_actor<Actor>::type;
  static_assert(
      (std::is_copy_constructible_v<Args> && ...),
      "weir: a supervised actor's arguments must be copyable, since each restart needs them.");
  return {&type_of<checked>, [saved = std::tuple<Args...>{std::move(args)...}](context& ctx) {
            return std::apply(
                [&](const Args&... each) { return construct<checked>(ctx, Args(each)...); }, saved);
          }};
}

} // namespace detail

/// A coroutine as a child, such as one that runs a stream. Each start calls `body` afresh. It ends
/// normally by returning and fails by throwing, and stopping it cancels it.
child_spec<protocol<>> task_child(callback<context&> body);

/// An actor that something else makes, such as a native CAF actor, as a child. Each start calls
/// `make`, once the actor from the last call has stopped. Its refs do not survive a restart.
child_spec<protocol<>> foreign_child(std::function<any_ref(context&)> make);

} // namespace weir
