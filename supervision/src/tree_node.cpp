#include "tree_node.hpp"

#include "weir/actors/detail/supervised.hpp"

namespace weir::detail {

void supervised_child::park(const exit_reason& reason) const {
  if (subtree) {
    for (const supervised_child& below : subtree->children) {
      below.park(exit_reason::shutdown());
    }
  }
  detail::park(actor.endpoint(), reason);
}

void supervised_child::dismiss(const exit_reason& reason) const {
  if (subtree) {
    for (const supervised_child& below : subtree->children) {
      below.dismiss(exit_reason::shutdown());
    }
    for (const supervised_child& below : subtree->take_declared()) {
      below.dismiss(exit_reason::shutdown());
    }
  }
  detail::dismiss(actor.endpoint(), reason);
}

child_list::iterator child_list::add(supervised_child child) {
  const auto added = in_order_.insert(end(), std::move(child));
  index_.emplace(added->actor, added);
  if (!added->options.name.empty()) {
    index_.emplace(added->options.name, added);
  }
  return added;
}

void child_list::remove(iterator child) {
  index_.erase(child->actor);
  index_.erase(child->options.name);
  in_order_.erase(child);
}

child_list::iterator child_list::find(const child_id& which) {
  const auto found = index_.find(which);
  return found == index_.end() ? end() : found->second;
}

std::vector<supervised_child> tree_node::take_declared() {
  const std::scoped_lock lock{mutex};
  return std::exchange(declared, {});
}

} // namespace weir::detail
