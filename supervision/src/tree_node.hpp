#pragma once

#include "weir/actors/detail/watcher_list.hpp"
#include "weir/supervision/supervisor.hpp"

#include <deque>
#include <list>
#include <unordered_map>

namespace weir::detail {

/// One instance of a child. It is announced when that instance has ended.
using life = std::shared_ptr<watcher_list>;

struct supervised_child {
  enum class plan : std::uint8_t {
    run,      // It should be running, now or once `not_before` has come.
    finished, // It ended and was left so, but a group restart takes it in.
    held,     // It was stopped through its supervisor.
  };

  /// Makes it, and all below it, look stopped. None of them may have an instance.
  void park(const exit_reason& reason);

  /// Undoes `park`, so that messages wait for the start that is to come.
  void unpark();

  /// Stops it, and all below it, for good.
  void dismiss(const exit_reason& reason);

  [[nodiscard]] child_status status() const;

  child_options options;
  any_ref actor;
  std::shared_ptr<tree_node> subtree;
  promise<void> first_start; // Wanted while `add` waits.

  plan wanted = plan::run;
  life current; // Null when there is no instance.
  bool is_starting = false;
  bool is_parked = false;
  bool is_stuck = false;
  time_point not_before{};
  failure_streak streak{};
  std::uint64_t starts = 0;
  exit_reason last_exit{};
};

struct start_tree {};
struct children_declared : hint {};
struct child_ended : hint {
  any_ref actor;
  life ended;
  exit_reason reason;
};
struct stop_request {
  child_id which;
  bool remove;
};
struct restart_request {
  child_id which;
};
struct status_request {};

using supervisor_protocol =
    protocol<void(start_tree), void(children_declared), void(child_ended), void(stop_request),
             void(restart_request), std::vector<child_status>(status_request)>;

/// A supervisor's children, in order, and found in constant time.
class child_list {
public:
  using iterator = std::list<supervised_child>::iterator;

  iterator add(supervised_child child);

  /// Dismisses the child and removes it. Gives the next.
  iterator forget(iterator child, const exit_reason& reason);

  /// Gives `end()` if there is none.
  iterator find(const child_id& which);

  [[nodiscard]] std::size_t size() const noexcept { return in_order_.size(); }
  iterator begin() noexcept { return in_order_.begin(); }
  iterator end() noexcept { return in_order_.end(); }

private:
  std::list<supervised_child> in_order_;
  std::unordered_map<child_id, iterator> index_;
};

/// Children on their way from a supervisor's handles to its list. Any thread may use it.
class declarations {
public:
  /// Takes the child, unless it is closed.
  [[nodiscard]] bool offer(supervised_child& child);

  std::optional<supervised_child> take();
  [[nodiscard]] std::size_t size() const;
  void set_open(bool open);

private:
  mutable std::mutex mutex_;
  std::deque<supervised_child> waiting_;
  bool open_ = true;
};

/// What a supervisor keeps across its own restarts, and shares with its handles. The actors of the
/// whole tree are children of the top supervisor's actor, which never restarts: that is how their
/// refs survive a restart of the supervisors between.
struct tree_node {
  /// Moves all that has been declared to `children`.
  void adopt_declared();

  /// Refuses further declarations, and adopts those made so far.
  void close();

  void dismiss_children();

  strategy restarts = one_for_one;
  supervisor_options options;
  std::string path_prefix;
  ref<supervisor_protocol> actor;
  any_ref top;
  any_ref owner;         // Only for the top.
  watcher_list given_up; // Likewise.

  declarations declared;

  // Its own actor's while that has an instance, and otherwise its parent's.
  child_list children;
};

} // namespace weir::detail
