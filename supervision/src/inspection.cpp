#include "weir/supervision/detail/inspection.hpp"

#include "supervisor_actor.hpp"

#include "weir/actors/detail/inspection.hpp"

#include <mutex>

namespace weir::detail {
namespace {

/// Looking at more would hold up the supervisor for over a millisecond.
constexpr std::size_t max_children_seen = 10'000;

supervisor_reading read(tree_node& node, std::size_t few) {
  supervisor_reading found{node.restarts, node.children.size(), node.declared.size(), {}};
  std::size_t seen = 0;
  for (const supervised_child& each : node.children) {
    if (++seen > max_children_seen || found.listed.size() == 2 * few) {
      break;
    }
    // Those that are well again take only half the spare places, which are for those that are not.
    const bool troubled =
        each.current ? each.is_starting : each.wanted == supervised_child::plan::run;
    if (seen <= few || troubled
        || ((each.starts != 1 || !each.current) && found.listed.size() < few + few / 2)) {
      found.listed.push_back(
          {each.status(), &type_of_actor(each.actor.endpoint()), each.current && each.is_starting});
    }
  }
  return found;
}

bool is_root(const any_ref& actor) {
  return type_of_actor(actor.endpoint()).name == "root" && actor.path() == "root";
}

struct top_watches {
  std::mutex mutex;
  std::vector<const top_watch*> all;
};

// Never destroyed: a system with static storage may outlive it.
top_watches& watches() {
  static auto* const made = new top_watches;
  return *made;
}

} // namespace

top_watch::top_watch(context& inside, listener ended)
    : home_{&endpoint_of(inside).home()}, ended_{std::move(ended)} {
  const std::scoped_lock lock{watches().mutex};
  watches().all.push_back(this);
}

top_watch::~top_watch() {
  const std::scoped_lock lock{watches().mutex};
  std::erase(watches().all, this);
}

void top_watch::announce(const any_ref& owner, const any_ref& top, const exit_reason& reason) {
  const std::scoped_lock lock{watches().mutex};
  for (const top_watch* each : watches().all) {
    if (each->home_ == &top.endpoint().home() && is_root(owner)) {
      each->ended_(top, reason);
    }
  }
}

bool is_supervisor(const actor_type& type) noexcept {
  return &type == &type_of<supervisor_actor>;
}

future<supervisor_reading> read_supervisor(const any_ref& supervisor, std::size_t few) {
  auto [answer, found] = make_promise_at<supervisor_reading>(supervisor.endpoint());
  look_inside(supervisor.endpoint(),
              [reply = std::make_shared<promise<supervisor_reading>>(std::move(answer)),
               few](void* object) {
                reply->set(read(static_cast<supervisor_actor*>(object)->node(), few));
              });
  return std::move(found);
}

} // namespace weir::detail
