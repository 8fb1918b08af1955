#include "weir/actors/detail/supervised.hpp"

#include "cell.hpp"

namespace weir::detail {

endpoint_ptr make_dormant(context& parent, const spawn_options& options, actor_recipe recipe) {
  cell& child = cell::make(cell::of(parent), *recipe.type, options);
  endpoint_ptr made{&child};
  child.extras().recipe = std::move(recipe);
  child.hand_over();
  return made;
}

void incarnate(endpoint& actor, promise<void> started, end_handler ended) {
  static_cast<cell&>(actor).signal(
      [started = std::move(started), ended = std::move(ended)](cell& self) mutable {
        self.incarnate(std::move(started), std::move(ended));
      });
}

void park(endpoint& actor, exit_reason reason) {
  static_cast<cell&>(actor).signal([reason = std::move(reason)](cell& self) { self.park(reason); });
}

void unpark(endpoint& actor) {
  static_cast<cell&>(actor).signal([](cell& self) { self.unpark(); });
}

void dismiss(endpoint& actor, exit_reason reason) {
  static_cast<cell&>(actor).give_up_name();
  static_cast<cell&>(actor).stop_for_good(std::move(reason), stop_mode::kill);
}

future<std::vector<owned<letter>>> take_backlog(endpoint& actor) {
  auto [taken, backlog] = make_promise<std::vector<owned<letter>>>();
  static_cast<cell&>(actor).signal(
      [reply = std::move(taken)](cell& self) mutable { reply.set(self.take_backlog()); });
  return std::move(backlog);
}

void inject_crash(endpoint& actor, error cause) {
  auto* local = dynamic_cast<cell*>(&actor);
  if (local == nullptr) {
    actor.stop(std::move(cause), stop_mode::crash);
    return;
  }
  local->signal([cause = std::move(cause)](cell& self) {
    if (self.has_instance()) {
      self.crashed(cause, nullptr);
    }
  });
}

context& context_of(endpoint& actor) noexcept {
  return static_cast<cell&>(actor);
}

bool draining(context& self) noexcept {
  return cell::of(self).draining();
}

void when_free(endpoint& actor, std::function<void()> ready) {
  static_cast<cell&>(actor).deliver(make_action<lane::notice>(std::move(ready)));
}

bool is_stopping(const endpoint& actor) noexcept {
  return static_cast<const cell&>(actor).asked_to_stop();
}

std::size_t load_of(const endpoint& actor) noexcept {
  return static_cast<const cell&>(actor).load();
}

} // namespace weir::detail
