#pragma once

#include "weir/supervision/child_spec.hpp"
#include "weir/supervision/options.hpp"

#include <variant>

namespace weir {
namespace detail {

struct tree_node;

template <class Ref>
task<Ref> once_started(future<> started, Ref child) {
  co_await std::move(started);
  co_return child;
}

} // namespace detail

/// Picks a child by its name or by its ref.
using child_id = std::variant<std::string, any_ref>;

enum class child_state : std::uint8_t { running, waiting, stopped };

struct child_status {
  std::string name;
  any_ref actor;
  child_state state;
  std::uint64_t restarts;
  exit_reason last_exit;
};

/// A handle to a supervisor, which starts its children in order, restarts them by its strategy and
/// stops them in reverse. Copies are the same supervisor, and any thread may use them.
///
/// The tree is a child of its owner and stops with it. If the top supervisor gives up, it crashes
/// its owner, unless someone is waiting for `stopped()`.
class supervisor {
public:
  explicit supervisor(context& owner, strategy restarts = one_for_one,
                      supervisor_options options = {});

  /// Declares an actor. The ref is valid at once and across restarts, and messages to it wait until
  /// it has started. Each instance gets a copy of `args`. On a running supervisor it starts at
  /// once, and a failed start is a failure like any other. Throws `errc::name_taken`, or
  /// `errc::stopped` if the supervisor has stopped.
  template <class Actor, class... Args>
  ref<detail::protocol_of<Actor>> child(child_options options, Args... args) const {
    return child(std::move(options), detail::actor_child<Actor>(std::move(args)...));
  }

  template <class Actor, std::convertible_to<std::string> Name, class... Args>
  ref<detail::protocol_of<Actor>> child(Name name, Args... args) const {
    return child<Actor>(child_options{.name = std::move(name)}, std::move(args)...);
  }

  /// Declares a `process_child`, a `task_child` or a `foreign_child`.
  template <class Protocol>
  ref<Protocol> child(child_options options, child_spec<Protocol> spec) const {
    return ref<Protocol>{declare(std::move(options), {spec.type, std::move(spec.construct)}, {})};
  }

  /// As `child`, and gives the ref once it has started. If it fails to start on a running
  /// supervisor, it is removed, no restart is counted, and this throws `errc::start_failed`.
  /// If the supervisor stops first, this throws `errc::stopped`.
  template <class Actor, class... Args>
  task<ref<detail::protocol_of<Actor>>> add(child_options options, Args... args) const {
    return add(std::move(options), detail::actor_child<Actor>(std::move(args)...));
  }

  template <class Protocol>
  task<ref<Protocol>> add(child_options options, child_spec<Protocol> spec) const {
    auto [started, outcome] = make_promise<>();
    ref<Protocol> added{
        declare(std::move(options), {spec.type, std::move(spec.construct)}, std::move(started))};
    return detail::once_started(std::move(outcome), std::move(added));
  }

  /// Declares a supervisor as a child. Its children's deadlines take the place of its own, and
  /// their refs and mailboxes survive its restarts.
  [[nodiscard]] supervisor subtree(child_options as_child, strategy restarts = one_for_one,
                                   supervisor_options options = {}) const;

  /// Starts the tree from its top. If a child fails to start, those before it are stopped in
  /// reverse, the tree ends, and this fails with `errc::start_failed`.
  future<> start() const;

  /// Drains and stops the tree from its top, and gives its reason.
  future<exit_reason> stop() const;

  /// Gives the reason once this supervisor has stopped its children for good, or given up. The
  /// names of a top supervisor and all below it are free by then.
  future<exit_reason> stopped() const;

  /// Drains and stops a child. It stays stopped, and its messages are dead letters, until
  /// `restart_child`. These three fail with `errc::not_found` if there is no such child.
  future<> stop_child(child_id which) const;

  /// Gives a child a new instance, keeping its mailbox. No restart is counted. If the start fails,
  /// the child stays stopped and this fails with `errc::start_failed`.
  future<> restart_child(child_id which) const;

  /// Drains and stops a child for good, and frees its name.
  future<> remove_child(child_id which) const;

  /// The children, in the order they start.
  future<std::vector<child_status>> children() const;

private:
  explicit supervisor(std::shared_ptr<detail::tree_node> node) noexcept : node_{std::move(node)} {}

  detail::endpoint_ptr declare(child_options options, child_spec<protocol<>> spec,
                               promise<void> started) const;

  std::shared_ptr<detail::tree_node> node_;
};

} // namespace weir
