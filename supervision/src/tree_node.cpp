#include "tree_node.hpp"

#include "weir/actors/detail/supervised.hpp"

namespace weir::detail {

void supervised_child::park(const exit_reason& reason) {
  if (subtree) {
    subtree->close();
    child_list& below = subtree->children;
    for (auto each = below.begin(); each != below.end();) {
      if (each->first_start.wanted()) {
        each = below.forget(each, exit_reason::shutdown());
      } else {
        each++->park(exit_reason::shutdown());
      }
    }
  }
  is_parked = true;
  detail::park(actor.endpoint(), reason);
}

child_status supervised_child::status() const {
  const child_state state = wanted != plan::run ? child_state::stopped
                            : current           ? child_state::running
                                                : child_state::waiting;
  return {options.name, actor, state, std::max<std::uint64_t>(starts, 1) - 1, last_exit};
}

void supervised_child::unpark() {
  if (!std::exchange(is_parked, false)) {
    return;
  }
  detail::unpark(actor.endpoint());
  if (subtree) {
    subtree->declared.set_open(true);
    for (supervised_child& below : subtree->children) {
      if (below.wanted != plan::held) {
        below.unpark();
      }
    }
  }
}

void supervised_child::dismiss(const exit_reason& reason) {
  if (subtree) {
    subtree->dismiss_children();
  }
  detail::dismiss(actor.endpoint(), reason);
  if (first_start.wanted()) {
    first_start.fail({errc::stopped, actor.path() + " was stopped before it had started"});
  }
}

child_list::iterator child_list::add(supervised_child child) {
  const auto added = in_order_.insert(end(), std::move(child));
  index_.emplace(added->actor, added);
  if (!added->options.name.empty()) {
    index_.emplace(added->options.name, added);
  }
  return added;
}

child_list::iterator child_list::forget(iterator child, const exit_reason& reason) {
  child->dismiss(reason);
  index_.erase(child->actor);
  index_.erase(child->options.name);
  return in_order_.erase(child);
}

child_list::iterator child_list::find(const child_id& which) {
  const auto found = index_.find(which);
  return found == index_.end() ? end() : found->second;
}

bool declarations::offer(supervised_child& child) {
  const std::scoped_lock lock{mutex_};
  if (open_) {
    waiting_.push_back(std::move(child));
  }
  return open_;
}

std::optional<supervised_child> declarations::take() {
  const std::scoped_lock lock{mutex_};
  if (waiting_.empty()) {
    return std::nullopt;
  }
  std::optional oldest{std::move(waiting_.front())};
  waiting_.pop_front();
  return oldest;
}

std::size_t declarations::size() const {
  const std::scoped_lock lock{mutex_};
  return waiting_.size();
}

void declarations::set_open(bool open) {
  const std::scoped_lock lock{mutex_};
  open_ = open;
}

void tree_node::adopt_declared() {
  while (auto next = declared.take()) {
    children.add(std::move(*next));
  }
}

void tree_node::close() {
  declared.set_open(false);
  adopt_declared();
}

void tree_node::dismiss_children() {
  close();
  for (auto each = children.begin(); each != children.end();) {
    each = children.forget(each, exit_reason::shutdown());
  }
}

} // namespace weir::detail
