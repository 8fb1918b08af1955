#include "weir/actors/detail/inspection.hpp"

#include "cell.hpp"

#include <algorithm>

namespace weir::detail {
namespace {

/// A parent can neither spawn nor lose a child while so many are listed: some tens of microseconds.
constexpr std::size_t batch_size = 256;

cell& cell_at(const endpoint_ptr& actor) noexcept {
  return static_cast<cell&>(*actor);
}

} // namespace

census::census(context& inside) {
  cell* root = &cell::of(inside);
  while (root->parent_ != nullptr) {
    root = root->parent_;
  }
  bookmarks_.emplace_back(root);
}

std::vector<sighting> census::next() {
  std::vector<endpoint_ptr> children;
  if (!parent_) {
    children.swap(bookmarks_); // The root, at the start.
  }
  const endpoint* parent = nullptr;
  while (children.empty() && (parent_ || !unvisited_.empty())) {
    if (!parent_) {
      parent_ = std::move(unvisited_.back());
      unvisited_.pop_back();
    }
    parent = cell_at(parent_).parent_ != nullptr ? parent_.get() : nullptr;
    children = cell_at(parent_).children_after(bookmarks_, batch_size);
    bookmarks_ = children.size() == batch_size ? children : std::vector<endpoint_ptr>{};
    if (bookmarks_.empty()) {
      parent_ = {};
    }
  }
  std::vector<sighting> seen;
  seen.reserve(children.size());
  for (endpoint_ptr& each : children) {
    cell& child = cell_at(each);
    if (const std::scoped_lock lock{child.mtx_}; child.newest_child_ != nullptr) {
      unvisited_.push_back(each);
    }
    seen.push_back({any_ref{std::move(each)}, child.type_, parent, child.backlog(),
                    child.type_->concurrency == 1 && child.handlers_ == 1});
  }
  return seen;
}

// Goes on from the oldest of `given` that is still a child. If all have left, ids tell age.
std::vector<endpoint_ptr> cell::children_after(const std::vector<endpoint_ptr>& given,
                                               std::size_t most) {
  std::vector<endpoint_ptr> children;
  const std::scoped_lock lock{mtx_};
  cell* child = newest_child_;
  if (!given.empty()) {
    const auto last = std::find_if(given.rbegin(), given.rend(), [](const endpoint_ptr& each) {
      return !cell_at(each).left_parent_;
    });
    if (last != given.rend()) {
      child = cell_at(*last).older_sibling_;
    } else {
      while (child != nullptr && child->id() >= cell_at(given.back()).id()) {
        child = child->older_sibling_;
      }
    }
  }
  for (; child != nullptr && children.size() < most; child = child->older_sibling_) {
    children.emplace_back(child);
  }
  return children;
}

const actor_type& type_of_actor(const endpoint& actor) noexcept {
  return static_cast<const cell&>(actor).type();
}

future<std::optional<awaiting_handler>> handler_of(endpoint& actor) {
  auto [answer, found] = make_promise_at<std::optional<awaiting_handler>>(actor);
  static_cast<cell&>(actor).signal([reply = std::move(answer)](cell& self) mutable {
    const letter* message = self.letter_in_hand();
    reply.set(message != nullptr ? std::optional{awaiting_handler{
                                       message->type->name, self.extras().tasks.handlers_begun()}}
                                 : std::nullopt);
  });
  return std::move(found);
}

void look_inside(endpoint& actor, std::function<void(void* object)> look) {
  static_cast<cell&>(actor).signal([look = std::move(look)](cell& self) {
    if (self.object() != nullptr) {
      look(self.object());
    }
  });
}

} // namespace weir::detail
