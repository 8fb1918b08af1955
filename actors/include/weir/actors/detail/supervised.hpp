#pragma once

#include "weir/actors/context.hpp"

#include <functional>
#include <vector>

// What a supervisor needs of an actor: an address and a mailbox that outlive each instance.
namespace weir::detail {

struct actor_recipe {
  const actor_type* type;
  std::function<void*(context&)> construct;

  /// Called inside the actor when a handler throws. True keeps the instance.
  std::function<bool(const error&)> resumes;
};

using end_handler = std::function<void(const exit_reason&)>;

/// A child of `parent` with no instance yet. Its messages wait.
endpoint_ptr make_dormant(context& parent, const spawn_options& options, actor_recipe recipe);

/// Makes an instance in a dormant actor. `started` completes after `on_start`, and is broken if the
/// start fails. The actor calls `ended` when it is dormant again.
void incarnate(endpoint& actor, promise<void> started, end_handler ended);

/// Makes a dormant actor look stopped, until `unpark` makes it dormant again.
void park(endpoint& actor, exit_reason reason);
void unpark(endpoint& actor);

/// Stops the actor for good, killing any instance. Its name is free on return.
void dismiss(endpoint& actor, exit_reason reason);

/// Empties the mailbox of a dormant actor.
future<std::vector<owned<letter>>> take_backlog(endpoint& actor);

/// Has the actor fail as if a handler had thrown `cause`.
void inject_crash(endpoint& actor, error cause);

/// The context of a local actor.
context& context_of(endpoint& actor) noexcept;

/// True if this actor is stopping after its backlog, not ahead of it.
bool draining(context& self) noexcept;

/// True if a local actor's instance has been asked to stop, in any way.
bool is_stopping(const endpoint& actor) noexcept;

/// The messages that a local actor has waiting or in hand.
std::size_t load_of(const endpoint& actor) noexcept;

/// Calls `ready` inside a local actor, once it has handled the messages that it has now and could
/// take another. It must not throw.
void when_free(endpoint& actor, std::function<void()> ready);

/// False if an event would go nowhere, and so need not be made.
bool anyone_hears_events(runtime& home) noexcept;

/// Logs the event and gives it to the subscribers.
void report(runtime& home, const event& happened) noexcept;

} // namespace weir::detail
