#pragma once

#include "weir/actors/callback.hpp"
#include "weir/actors/detail/actor_type.hpp"
#include "weir/actors/events.hpp"
#include "weir/actors/ref.hpp"
#include "weir/actors/spawn_options.hpp"

namespace weir {

template <class Message>
class topic;

namespace detail {

endpoint& endpoint_of(context& ctx) noexcept;

/// Makes a child of `parent`, calling `construct(closure, child)` on this thread.
endpoint_ptr spawn(context& parent, const actor_type& type, const spawn_options& options,
                   void* (*construct)(void* closure, context& child), void* closure);

endpoint_ptr find(context& ctx, std::string_view path, signature_list wanted);

} // namespace detail

/// An actor's own view of itself. An actor gets it by taking `context&` as its constructor's first
/// parameter, and may keep it. Any thread may call the first group of members; only the actor
/// itself may call the rest.
///
/// Timers, watches and launched tasks end with the instance that made them. Their callbacks may be
/// coroutines, and crash the actor if they throw.
class context {
public:
  context(const context&) = delete;
  context& operator=(const context&) = delete;

  /// Starts a child, which lives until it stops or this actor stops or restarts. Its constructor
  /// runs before this returns; if that throws, so does this, and the name is free again.
  template <class Actor, class... Args>
  ref<detail::protocol_of<Actor>> spawn(spawn_options options, Args&&... args) {
    using checked = typename detail::checked_actor<Actor>::type;
    auto make = [&](context& child) {
      return detail::construct<checked>(child, std::forward<Args>(args)...);
    };
    return ref<detail::protocol_of<Actor>>{detail::spawn(
        *this, detail::type_of<checked>, options,
        [](void* closure, context& child) {
          return (*static_cast<decltype(make)*>(closure))(child);
        },
        &make)};
  }

  template <class Actor, class... Args>
  ref<detail::protocol_of<Actor>> spawn(Args&&... args)
    requires(detail::occurrences<spawn_options, std::remove_cvref_t<Args>...> == 0)
  {
    return spawn<Actor>(spawn_options{}, std::forward<Args>(args)...);
  }

  /// The actor with this path, such as `shop/stock`. Throws `errc::not_found`, or
  /// `errc::wrong_type` if it does not speak all of `Protocol`.
  template <protocol_type Protocol>
  [[nodiscard]] ref<Protocol> find(std::string_view path) {
    return ref<Protocol>{detail::find(*this, path, detail::signatures<Protocol>)};
  }

  /// This actor's ref. Write `ctx.self(this)`.
  template <actor Actor>
  [[nodiscard]] ref<typename Actor::protocol> self(const Actor* /*object*/) {
    expect_type(detail::type_of<Actor>);
    return ref<typename Actor::protocol>{detail::endpoint_ptr{&detail::endpoint_of(*this)}};
  }

  [[nodiscard]] any_ref self() noexcept;

  /// The system's dead letters, crashes and restarts.
  [[nodiscard]] const topic<event>& events() noexcept;

  /// Asks the whole system to shut down.
  void shut_down() noexcept;

  // Only the actor itself may call these.

  /// Stops this actor when the running handler returns or next suspends.
  void stop(exit_reason reason = {});

  /// Runs `work` inside this actor, beside its handlers: they interleave where either awaits.
  /// A `key` that is not empty replaces the task or timer that has it.
  void launch(task<> work, std::string key = {});
  void launch(const callback<>& work, std::string key = {});

  /// Calls `tick` once after `delay`, in its turn among the messages.
  void after(duration delay, callback<> tick, std::string key = {});

  /// Calls `tick` each `period`. Ticks never pile up: those missed while busy are skipped.
  void every(duration period, callback<> tick, std::string key = {});

  /// Ends the task or timer with this key. A tick that is already queued is not delivered.
  void cancel(const std::string& key);

  /// Calls `idle` each time `quiet` passes without a message. `forever` turns it off.
  void when_idle(duration quiet, callback<> idle = {});

  /// Calls `stopped` once `other` has stopped, after the messages that it sent here.
  void watch(const any_ref& other, callback<exit_reason> stopped);
  void unwatch(const any_ref& other);

  /// Sets the message being handled aside, with its asker, until `unstash`. What the handler then
  /// returns is ignored. A stash of more than `stash_limit` throws `errc::limit_exceeded`.
  template <class Message>
  void stash(Message message) {
    expect_inside();
    detail::stash_letter(detail::seal(std::move(message)));
  }

  /// The same, from a handler that takes a promise.
  template <class Message, class Reply>
  void stash(Message message, promise<Reply> reply) {
    expect_inside();
    detail::stash_letter(detail::seal(std::move(message), std::move(reply).share()));
  }

  /// Puts the stashed messages back at the front of the mailbox, in their order.
  void unstash();

  /// A stash is outside the mailbox's capacity, so it has a bound of its own.
  static constexpr std::size_t stash_limit = 100'000;

protected:
  context() = default;
  ~context() = default;

private:
  void begin(task<> work, std::string key);
  void expect_inside() const;
  void expect_type(const detail::actor_type& type);
};

} // namespace weir
