#include "fence.hpp"

#include "weir/actors/detail/supervised.hpp"
#include "weir/actors/engine.hpp"

// A timer stops the entities when their lease lapses, but a process that wakes from a pause may run
// them before it runs that timer. So each looks at the clock itself.
namespace weir::detail {
namespace {

struct fenced_object : pooled {
  const actor_type& type;
  const lease& held;
  const engine& clock;
  void* object = nullptr;
};

fenced_object& fenced_at(void* object) noexcept {
  return *static_cast<fenced_object*>(object);
}

task<> dispatch_fenced(void* object, letter& message) noexcept {
  const fenced_object& self = fenced_at(object);
  if (self.held.serves(self.clock.now())) [[likely]] {
    return self.type.dispatch(self.object, message);
  }
  endpoint& own = endpoint_of(this_actor());
  report(own.home(), dead_letter{own.path(), message.type->name, errc::stopped});
  if (message.reply) {
    message.reply.release()->fail(own.refusal(message, errc::stopped));
  }
  this_actor().stop(exit_reason::shutdown());
  return {};
}

} // namespace

actor_type fenced(const actor_type& plain) noexcept {
  actor_type type = plain;
  type.dispatch = &dispatch_fenced;
  type.destroy = [](void* object) noexcept {
    const std::unique_ptr<fenced_object> self{&fenced_at(object)};
    self->type.destroy(self->object);
  };
  if (plain.on_start != nullptr) {
    type.on_start = [](void* object) {
      return fenced_at(object).type.on_start(fenced_at(object).object);
    };
  }
  if (plain.on_stop != nullptr) {
    type.on_stop = [](void* object) {
      const fenced_object& self = fenced_at(object);
      return self.clock.now() < self.held.stops_by() ? self.type.on_stop(self.object) : task<>{};
    };
  }
  return type;
}

void* construct_fenced(const entity_kind& kind, context& ctx, ownership owned, const lease& held) {
  std::unique_ptr<fenced_object> made{
      new fenced_object{{}, *kind.plain, held, endpoint_of(ctx).engine()}};
  if (!held.serves(made->clock.now())) {
    throw error{errc::stopped, "this member has lost its lease"};
  }
  made->object = kind.construct(ctx, std::move(owned));
  return made.release();
}

} // namespace weir::detail
