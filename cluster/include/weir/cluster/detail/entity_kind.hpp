#pragma once

#include "weir/actors/detail/actor_type.hpp"
#include "weir/cluster/entities.hpp"
#include "weir/remote/detail/codec.hpp"

#include <functional>

namespace weir::detail {

/// How compiled code makes and runs the actors of one class.
struct entity_kind {
  const actor_type* plain;
  const actor_type* fenced;
  const protocol_codec* codec;
  std::function<void*(context&, ownership)> construct;
};

/// The same actor, whose handlers and `on_stop` run only while its member's lease holds.
actor_type fenced(const actor_type& plain) noexcept;

template <actor Actor, class... Args>
entity_kind entity_kind_of(Args... args) {
  static_assert((std::is_copy_constructible_v<Args> && ...),
                "weir: the arguments of an entity or a singleton must be copyable, since each "
                "start needs them.");
  static const actor_type fenced_type = fenced(type_of<Actor>);
  return {&type_of<Actor>, &fenced_type, &codec_of<typename Actor::protocol>,
          [args...](context& ctx, [[maybe_unused]] ownership owned) {
            if constexpr (std::is_constructible_v<Actor, context&, ownership, Args...>
                          || std::is_constructible_v<Actor, ownership, Args...>) {
              return construct<Actor>(ctx, std::move(owned), Args(args)...);
            } else {
              return construct<Actor>(ctx, Args(args)...);
            }
          }};
}

} // namespace weir::detail
