#pragma once

#include "instance.hpp"
#include "restart_policy.hpp"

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

  [[nodiscard]] tree_node& node() const noexcept { return *node_; }

private:
  using child = child_list::iterator;

  [[nodiscard]] bool is_top() const noexcept { return static_cast<bool>(node_->owner); }
  verdict start_all();
  verdict start_added(child added);
  void refuse_start(child failed, const exit_reason& reason);
  task<std::optional<child>> stop_for(const child_id& which, stop_mode mode, promise<void>& asker);
  task<bool> stop_or_give_up(supervised_child& which, stop_mode mode, promise<void>& asker);
  task<> end_if(std::optional<exit_reason> reason);
  task<> stop_children(exit_reason reason, stop_mode mode);
  void conclude();

  // In restarts.cpp.
  [[nodiscard]] bool restarts_groups() const noexcept;
  verdict handle_exit(child ended, exit_reason reason);
  verdict handle_failed_start(child failed, exit_reason reason);
  std::optional<exit_reason> count_restart(supervised_child& ended, const exit_reason& reason,
                                           directive action);
  verdict stop_group(child ended);
  std::optional<exit_reason> retire(child ended, const exit_reason& reason);
  task<> start_due(any_ref one);
  void start_later(const any_ref& one, duration wait);

  context& ctx_;
  std::shared_ptr<tree_node> node_;
  restart_window window_;
  bool started_ = false;
  promise<void> starter_;            // Whoever waits for the top to start.
  std::optional<exit_reason> ended_; // Set once it has stopped its children.
};

} // namespace weir::detail

template <>
inline constexpr std::string_view weir::detail::type_name<weir::detail::supervisor_actor> =
    "supervisor";
