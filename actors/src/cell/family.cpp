#include "cell.hpp"

#include <caf/actor_config.hpp>
#include <caf/actor_system.hpp>
#include <fmt/core.h>

// An actor's place in the tree. A parent outlives its children, so they point to it uncounted.
namespace weir::detail {
namespace {

struct root {
  using protocol = weir::protocol<>;
};

} // namespace

template <>
inline constexpr std::string_view type_name<root> = "root";

namespace {

/// What `caf::make_actor` makes, but from the block cache: CAF finds an actor one cache line after
/// its control block, and destroys the two apart.
struct cell_storage : pooled {
  cell_storage(caf::node_id node, runtime& home, const actor_type& type, mailbox_options mailbox)
      : control{home.caf_system().next_actor_id(), node, &home.caf_system(),
                [](caf::abstract_actor* dead) { static_cast<cell*>(dead)->~cell(); },
                [](caf::actor_control_block* block) {
                  delete reinterpret_cast<cell_storage*>(block);
                }} {
    caf::actor_config config;
    new (actor.data()) cell{config, home, type, mailbox};
  }

  caf::actor_control_block control;
  std::array<std::byte, CAF_CACHE_LINE_SIZE - sizeof(control)> padding;
  alignas(cell) std::array<std::byte, sizeof(cell)> actor;
};

// The reference that it is made with is the one that it keeps until it stops.
cell& allocate(runtime& home, const actor_type& type, mailbox_options mailbox) {
  auto* made = new cell_storage{home.caf_system().node(), home, type, mailbox};
  return static_cast<cell&>(*made->control.get());
}

} // namespace

cell::cell(caf::actor_config& config, runtime& home, const actor_type& type,
           mailbox_options mailbox)
    : monitorable_actor{config}, endpoint{home}, capacity_{mailbox.capacity},
      lossy_{mailbox.when_full == overflow::keep ? nullptr
                                                 : std::make_unique<lossy_queue>(mailbox)},
      type_{&type} {
}

cell::~cell() {
  extras_.reset();
  if (holds_home_) {
    home().release();
  }
}

// A living actor keeps its system from closing, so only one that others still point to when it
// dies has to count. That keeps a shared counter out of most spawns and stops.
void cell::hold_home_if_shared() noexcept {
  if (ctrl()->strong_refs.load() > 1 || ctrl()->weak_refs.load() > 1) {
    holds_home_ = true;
    home().retain();
  }
}

endpoint_ptr cell::make_root(runtime& home) {
  cell& made = allocate(home, type_of<root>, {});
  endpoint_ptr kept{&made};
  made.instantiate([](void* /*closure*/, context& self) { return construct<root>(self); }, nullptr);
  made.hand_over();
  return kept;
}

cell& cell::make(cell& parent, const actor_type& type, const spawn_options& options) {
  if (options.mailbox.capacity == 0) {
    throw error{errc::invalid_argument, "a mailbox's capacity must be at least 1"};
  }
  // Checked first because the CAF system may be gone; `adopt` checks again under the lock.
  if (!parent.alive()) {
    parent.refuse_child();
  }
  cell& child = allocate(parent.home(), type, options.mailbox);
  try {
    if (!options.name.empty()) {
      child.path_ = std::make_unique<std::string>(parent.path_for_child(options.name));
      child.home().names().add(*child.path_, child, type);
    }
    parent.adopt(child);
  } catch (...) {
    child.die();
    child.release();
    throw;
  }
  return child;
}

void cell::give_up_name() noexcept {
  if (path_) {
    home().names().remove(*path_, *this);
  }
}

void cell::give_up_family_names() noexcept {
  give_up_name();
  const std::scoped_lock lock{mtx_};
  for (cell* child = newest_child_; child != nullptr; child = child->older_sibling_) {
    child->give_up_family_names();
  }
}

std::string cell::path() const {
  if (path_) {
    return *path_;
  }
  return type_ == &type_of<root> ? "root" : fmt::format("{}#{}", type_->name, id());
}

std::string cell::path_for_child(std::string_view name) const {
  return type_ == &type_of<root> ? std::string{name} : fmt::format("{}/{}", path(), name);
}

void cell::refuse_child() const {
  throw error{errc::stopped, path() + " has stopped, so it can have no new child"};
}

void cell::adopt(cell& child) {
  const std::scoped_lock lock{mtx_};
  if (closed_to_children_) {
    refuse_child();
  }
  child.parent_ = this;
  child.older_sibling_ = std::exchange(newest_child_, &child);
  if (child.older_sibling_ != nullptr) {
    child.older_sibling_->newer_sibling_ = &child;
  }
}

void cell::open_to_children() noexcept {
  const std::scoped_lock lock{mtx_};
  closed_to_children_ = false;
  children_told_ = stop_mode::none;
}

// Returns true once there are none. Draining goes one at a time, newest first, because a later
// child may depend on an earlier one.
bool cell::stop_children() noexcept {
  const stop_mode mode = stop_ == stop_mode::crash ? stop_mode::now : stop_;
  const std::scoped_lock lock{mtx_};
  closed_to_children_ = true;
  if (mode > children_told_) {
    children_told_ = mode;
    for (cell* child = newest_child_; child != nullptr; child = child->older_sibling_) {
      child->stop_for_good(exit_reason::shutdown(), mode);
      if (mode == stop_mode::drain) {
        break;
      }
    }
  }
  return newest_child_ == nullptr;
}

void cell::leave_parent() noexcept {
  if (parent_ == nullptr) {
    return;
  }
  // Held to the end: once it is free, the parent may see that it has no children, and go.
  const std::scoped_lock lock{parent_->mtx_};
  left_parent_ = true;
  (newer_sibling_ != nullptr ? newer_sibling_->older_sibling_ : parent_->newest_child_) =
      older_sibling_;
  if (older_sibling_ != nullptr) {
    older_sibling_->newer_sibling_ = newer_sibling_;
  }
  if (!parent_->closed_to_children_ || newer_sibling_ != nullptr) {
    return;
  }
  if (older_sibling_ == nullptr) {
    parent_->signal([](cell& parent) { parent.unsettled_ = true; });
  } else if (parent_->children_told_ == stop_mode::drain) {
    older_sibling_->stop_for_good(exit_reason::shutdown(), stop_mode::drain);
  }
}

std::vector<std::string> cell::holdouts(holdout which) {
  std::vector<std::string> paths;
  std::vector<endpoint_ptr> unvisited{endpoint_ptr{this}};
  while (!unvisited.empty()) {
    const endpoint_ptr held = std::move(unvisited.back());
    unvisited.pop_back();
    auto& actor = static_cast<cell&>(*held);
    const std::size_t before = unvisited.size();
    const std::scoped_lock lock{actor.mtx_};
    for (cell* child = actor.newest_child_; child != nullptr; child = child->older_sibling_) {
      if (which == holdout::any || child->asked_to_stop()) {
        unvisited.emplace_back(child);
      }
    }
    if (unvisited.size() == before && actor.alive()) {
      paths.push_back(actor.path());
    }
  }
  return paths;
}

} // namespace weir::detail
