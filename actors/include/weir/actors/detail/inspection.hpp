#pragma once

#include "weir/actors/context.hpp"

#include <map>
#include <vector>

// What an observer can learn of a running system without holding it up.
namespace weir::detail {

struct sighting {
  any_ref actor;
  const actor_type* type;
  const endpoint* parent; ///< Only to compare. Null for a child of the root.
  std::size_t backlog;
  bool awaiting; ///< It is in a handler that has suspended, and takes no message meanwhile.
};

/// A walk over all of a system's actors, a few at a time. It misses some of those that start or
/// stop meanwhile. Use it inside an actor of that system.
class census {
public:
  explicit census(context& inside);

  /// The next few, or none at the end. No lock is held between calls.
  std::vector<sighting> next();

private:
  std::vector<endpoint_ptr> unvisited_;
  endpoint_ptr parent_;
  std::vector<endpoint_ptr> bookmarks_; // The children of `parent_` that were given last.
};

/// What one thread is running at this moment.
struct thread_activity {
  const endpoint* actor; ///< Only to compare: it may have gone.
  const actor_type* type;
  std::string_view message; ///< The type of the one in hand, if any.
  std::uint64_t progress;   ///< Changes with each message, reply and timer.
};

/// Has a system's threads count their messages and show what they run, for as long as it lives.
class activity_meter {
public:
  explicit activity_meter(context& inside);
  activity_meter(const activity_meter&) = delete;
  activity_meter& operator=(const activity_meter&) = delete;
  ~activity_meter();

  /// A thread keeps its place in the list. One that runs no actor has a null `actor`.
  [[nodiscard]] std::vector<thread_activity> sample() const;

  /// Messages handled so far, by actor type. A thread counts types past its 128th as `other`.
  [[nodiscard]] std::map<std::string_view, std::uint64_t> messages() const;

  [[nodiscard]] std::uint64_t dead_letters() const noexcept;

private:
  any_ref anchor_;
};

/// The type of a local actor.
const actor_type& type_of_actor(const endpoint& actor) noexcept;

/// A handler that has suspended. `number` tells it from the actor's earlier and later ones.
struct awaiting_handler {
  std::string_view message;
  std::uint64_t number;
};

/// The handler that a local actor with a concurrency of 1 is suspended in, if any.
future<std::optional<awaiting_handler>> handler_of(endpoint& actor);

/// Calls `look(object)` inside a local actor, ahead of its messages and even while a handler
/// awaits. If the actor has no instance, `look` is dropped. It must not throw.
void look_inside(endpoint& actor, std::function<void(void* object)> look);

} // namespace weir::detail
