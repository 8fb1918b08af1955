#pragma once

#include "weir/actors/detail/dispatch.hpp"

#include <array>
#include <span>
#include <typeinfo>

namespace weir::detail {

using signature_list = std::span<const std::type_info* const>;

template <class Protocol>
inline constexpr std::array<const std::type_info*, 0> signatures{};

template <class... Signatures>
inline constexpr std::array<const std::type_info*, sizeof...(Signatures)>
    signatures<protocol<Signatures...>>{&typeid(Signatures)...};

/// What the compiled runtime knows of an actor's class.
struct actor_type {
  using hook = task<> (*)(void* object);

  std::string_view name;
  signature_list speaks;
  std::uint32_t concurrency;
  task<> (*dispatch)(void* object, letter& message) noexcept;
  void (*destroy)(void* object) noexcept;
  hook on_start;
  hook on_stop;
};

template <std::invocable Call>
task<> rest_of_hook(Call call) {
  static_assert(gives_nothing<Call>, "weir: on_start and on_stop must return void or task<>.");
  return rest_of(call);
}

template <class Actor>
consteval actor_type describe() {
  actor_type type{
      .name = type_name<Actor>,
      .speaks = signatures<typename Actor::protocol>,
      .concurrency = 1,
      .dispatch = &dispatch<Actor>,
      .destroy = [](void* object) noexcept { delete static_cast<Actor*>(object); },
      .on_start = nullptr,
      .on_stop = nullptr,
  };
  if constexpr (requires { Actor::concurrency; }) {
    static_assert(Actor::concurrency >= 1, "weir: an actor's concurrency must be at least 1.");
    static_assert(Actor::concurrency == 1 || !has_states<Actor>,
                  "weir: a state machine handles one message at a time, so drop its concurrency.");
    type.concurrency = Actor::concurrency;
  }
  if constexpr (requires(Actor& actor) { actor.on_start(); }) {
    type.on_start = [](void* object) {
      return rest_of_hook([object] { return static_cast<Actor*>(object)->on_start(); });
    };
  }
  if constexpr (requires(Actor& actor) { actor.on_stop(); }) {
    type.on_stop = [](void* object) {
      return rest_of_hook([object] { return static_cast<Actor*>(object)->on_stop(); });
    };
  }
  return type;
}

template <class Actor>
inline constexpr actor_type type_of = describe<Actor>();

/// Makes an actor's object, passing the context first if the constructor takes it.
template <class Actor, class... Args>
void* construct([[maybe_unused]] context& ctx, [[maybe_unused]] Args&&... args) {
  if constexpr (std::is_constructible_v<Actor, context&, Args...>) {
    return new Actor(ctx, std::forward<Args>(args)...);
  } else if constexpr (std::is_constructible_v<Actor, Args...>) {
    return new Actor(std::forward<Args>(args)...);
  } else {
    static_assert(std::is_constructible_v<Actor, Args...>,
                  "weir: no public constructor of this actor takes these arguments.");
    return nullptr;
  }
}

/// Stands in for a class that is not an actor, so that one sentence is the only error.
template <class Class>
struct not_an_actor {
  using protocol = weir::protocol<>;

  explicit not_an_actor(auto&&... /*args*/) {
    constexpr bool is_actor = actor<Class>; // Or GCC explains the concept with a further error.
    static_assert(is_actor,
                  "weir: an actor's class needs a public `using protocol = weir::protocol<...>;`.");
  }
};

template <class Actor>
struct checked_actor {
  using type = std::conditional_t<actor<Actor>, Actor, not_an_actor<Actor>>;
};

template <class Actor>
using protocol_of = typename checked_actor<Actor>::type::protocol;

} // namespace weir::detail
