#pragma once

#include "restart_policy.hpp"
#include "tree_node.hpp"

namespace weir::detail {

/// Does one thing at a time, as OTP's supervisor does, except that it never waits out a backoff.
/// It never throws: to fail, it stops its children and then itself.
class supervisor_actor {
public:
  using protocol = supervisor_protocol;

  supervisor_actor(context& ctx, std::shared_ptr<tree_node> node) noexcept
      : ctx_{ctx}, node_{std::move(node)} {}
  ~supervisor_actor();

  task<> on_start();
  task<> on_stop();

  task<> on(start_tree, promise<void> started);
  task<> on(children_declared);
  task<> on(child_ended notice);
  task<> on(stop_request request, promise<void> done);
  task<> on(restart_request request, promise<void> done);
  std::vector<child_status> on(status_request);

private:
  using child = child_list::iterator;

  /// Gives the reason why this supervisor must end, if it must.
  using verdict = task<std::optional<exit_reason>>;

  [[nodiscard]] bool is_top() const noexcept { return static_cast<bool>(node_->owner); }
  std::vector<child> adopt_declared();
  task<std::optional<child>> stop_for(const child_id& which, stop_mode mode, promise<void>& asker);
  verdict start_all();
  task<> end_if(std::optional<exit_reason> reason, promise<void> starter = {});

  // In restarts.cpp.
  [[nodiscard]] bool restarts_groups() const noexcept;
  verdict handle_exit(child ended, exit_reason reason);
  std::optional<exit_reason> count_restart(supervised_child& ended, const exit_reason& reason,
                                           directive action);
  verdict stop_group(child ended);
  task<std::optional<std::pair<child, exit_reason>>> start_due(child one);
  task<> resume_starting(any_ref waited);
  verdict stop_range(child first, stop_mode mode);
  std::optional<exit_reason> retire(child ended, const exit_reason& reason);
  void forget(child gone, const exit_reason& reason);

  context& ctx_;
  std::shared_ptr<tree_node> node_;
  restart_window window_;
  bool started_ = false;
  std::optional<exit_reason> ended_; // Set once it has stopped its children of its own accord.
};

} // namespace weir::detail

template <>
inline constexpr std::string_view weir::detail::type_name<weir::detail::supervisor_actor> =
    "supervisor";
