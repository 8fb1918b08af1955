#include "weir/supervision/supervisor.hpp"

#include "supervisor_actor.hpp"

#include "weir/actors/detail/supervised.hpp"

namespace weir {
namespace {

using detail::tree_node;

std::shared_ptr<tree_node> make_node(strategy restarts, supervisor_options options) {
  auto node = std::make_shared<tree_node>();
  node->restarts = restarts;
  node->options = std::move(options);
  return node;
}

detail::supervised_child make_child(const tree_node& parent, child_options options,
                                    child_spec<protocol<>> spec) {
  if (options.significant && options.restart == permanent) {
    throw error{errc::invalid_argument,
                "a permanent child never finishes, so it cannot be significant: make it transient"};
  }
  detail::actor_recipe recipe{spec.type, std::move(spec.construct),
                              [rules = options.on_error](const error& failure) {
                                return detail::rule_for(rules, failure) == directive::resume;
                              }};
  const spawn_options place{.name = options.name.empty() ? "" : parent.path_prefix + options.name,
                            .mailbox = options.mailbox};
  any_ref actor{
      detail::make_dormant(detail::context_of(parent.top.endpoint()), place, std::move(recipe))};
  return {.options = std::move(options), .actor = std::move(actor)};
}

void hand_to(tree_node& parent, detail::supervised_child child) {
  if (!parent.declared.offer(child)) {
    child.dismiss(exit_reason::shutdown());
    throw error{errc::stopped, parent.actor.path() + " has stopped, so it can have no new child"};
  }
  parent.actor.tell(detail::children_declared{});
}

ref<detail::supervisor_protocol> top_only(const tree_node& node) {
  if (!node.owner) {
    throw error{errc::invalid_argument,
                node.actor.path() + " is a subtree: its parent starts and stops it"};
  }
  return node.actor;
}

// Here, so that the mistake is the caller's and not the supervisor's.
child_id checked(child_id which) {
  if (const auto* actor = std::get_if<any_ref>(&which); actor != nullptr && !*actor) {
    detail::throw_empty_ref();
  }
  return which;
}

} // namespace

supervisor::supervisor(context& owner, strategy restarts, supervisor_options options)
    : node_{make_node(restarts, std::move(options))} {
  node_->owner = owner.self();
  node_->actor = owner.spawn<detail::supervisor_actor>({.name = node_->options.name}, node_);
  node_->top = node_->actor;
}

supervisor supervisor::subtree(child_options as_child, strategy restarts,
                               supervisor_options options) const {
  auto below = make_node(restarts, std::move(options));
  as_child.start_deadline = as_child.stop_deadline = forever;
  as_child.mailbox = {}; // An overflow policy would drop the news of a child's end.
  auto spec = detail::actor_child<detail::supervisor_actor>(below);
  auto added = make_child(*node_, std::move(as_child), {spec.type, std::move(spec.construct)});
  added.subtree = below;
  below->top = node_->top;
  below->actor = ref<detail::supervisor_protocol>{detail::endpoint_ptr{&added.actor.endpoint()}};
  below->path_prefix = node_->path_prefix
                       + (added.options.name.empty() ? added.actor.path() : added.options.name)
                       + '/';
  hand_to(*node_, std::move(added));
  return supervisor{std::move(below)};
}

detail::endpoint_ptr supervisor::declare(child_options options, child_spec<protocol<>> spec,
                                         promise<void> started) const {
  auto added = make_child(*node_, std::move(options), std::move(spec));
  added.first_start = std::move(started);
  detail::endpoint_ptr actor{&added.actor.endpoint()};
  hand_to(*node_, std::move(added));
  return actor;
}

future<> supervisor::start() const {
  return top_only(*node_).ask(detail::start_tree{}, forever);
}

future<exit_reason> supervisor::stop() const {
  auto reason = stopped(); // First, so that a failure on the way is the caller's, not the owner's.
  top_only(*node_).drain(exit_reason::shutdown());
  return reason;
}

future<exit_reason> supervisor::stopped() const {
  if (!node_->owner) {
    return node_->actor.stopped();
  }
  auto [watcher, reason] = detail::make_promise_at<exit_reason>(node_->actor.endpoint());
  node_->given_up.add(std::move(watcher));
  return std::move(reason);
}

future<> supervisor::stop_child(child_id which) const {
  return node_->actor.ask(detail::stop_request{checked(std::move(which)), false}, forever);
}

future<> supervisor::restart_child(child_id which) const {
  return node_->actor.ask(detail::restart_request{checked(std::move(which))}, forever);
}

future<> supervisor::remove_child(child_id which) const {
  return node_->actor.ask(detail::stop_request{checked(std::move(which)), true}, forever);
}

future<std::vector<child_status>> supervisor::children() const {
  return node_->actor.ask(detail::status_request{}, forever);
}

} // namespace weir
