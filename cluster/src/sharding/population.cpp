#include "population.hpp"

#include "fence.hpp"

#include "weir/actors/detail/supervised.hpp"
#include "weir/actors/this_actor.hpp"

namespace weir::detail {
namespace {

using activity = entity::activity;

/// So an entity stops at most a quarter later than `idle_after` says.
constexpr std::uint8_t sweeps_until_idle = 4;

const std::string sweep_key = "sweep";
const std::string deadline_key = "deadline";

std::string restart_key(const std::string& id) {
  return "restart " + id;
}

} // namespace

population::population(context& ctx, const definition& kind, tenure granted)
    : ctx_{ctx}, kind_{kind}, tenure_{std::move(granted)} {
  if (kind_.singleton) {
    start(add(""));
  }
}

const any_ref* population::find(std::string_view id) const {
  const auto found = all_.find(id);
  return found == all_.end() ? nullptr : &found->second.actor;
}

const any_ref* population::tell(std::string_view id, owned<letter> message) {
  const auto found = all_.find(id);
  entity_entry& entry = found != all_.end() ? *found : add(id);
  entity& self = entry.second;
  self.actor.endpoint().tell(std::move(message));
  self.quiet_sweeps = 0;
  self.has_news = self.state != activity::resting;
  if (self.state == activity::resting) [[unlikely]] {
    start(entry);
  }
  // The backlog is in memory that the entity's core has, so it is read only now and then.
  return ++self.messages == 0 && self.actor.endpoint().backlog() > kind_.options.mailbox_capacity
             ? &self.actor
             : nullptr;
}

entity_entry& population::add(std::string_view id) {
  if (all_.empty() && !kind_.singleton && kind_.options.idle_after != forever) {
    ctx_.every(
        kind_.options.idle_after / sweeps_until_idle, [this] { stop_the_idle(); }, sweep_key);
  }
  entity_entry& entry = *all_.try_emplace(std::string{id}).first;
  ++resting_;
  // These run in the entity, which goes before this does, and read only what never changes.
  const auto construct = [this, &entry](context& own) {
    return construct_fenced(kind_.kind, own, {entry.first, tenure_.token}, *tenure_.held);
  };
  const auto resumes = [&rules = kind_.options.on_error](const error& cause) {
    return rule_for(rules, cause) == directive::resume;
  };
  entry.second.actor =
      any_ref{make_dormant(ctx_, {.mailbox = {.capacity = kind_.options.mailbox_capacity}},
                           {kind_.kind.fenced, construct, resumes})};
  return entry;
}

void population::set_state(entity& self, activity next) noexcept {
  resting_ -= self.state == activity::resting ? 1 : 0;
  resting_ += next == activity::resting ? 1 : 0;
  self.state = next;
}

void population::start(entity_entry& entry) {
  entity& self = entry.second;
  set_state(self, activity::running);
  self.quiet_sweeps = 0;
  self.failures.started(now());
  incarnate(self.actor.endpoint(), {},
            [shard = &endpoint_of(ctx_), &entry](const exit_reason& reason) {
              shard->tell(seal(entity_ended{{}, &entry, reason}));
            });
  if (phase_ == shard_phase::closing) {
    self.actor.drain(exit_reason::shutdown());
  }
}

void population::ended(const entity_ended& notice) {
  entity_entry& entry = *notice.which;
  entity& self = entry.second;
  const exit_reason& reason = notice.reason;
  if (phase_ == shard_phase::abandoned || !tenure_.held->serves(now())) {
    forget(entry, exit_reason::shutdown());
    return;
  }
  const placement_options& options = kind_.options;
  const entity_end end{reason, phase_, kind_.singleton, self.actor.endpoint().backlog() > 0,
                       self.has_news};
  self.has_news = self.has_news && !end.drained();
  const std::uint64_t streak = end.may_spin() ? self.failures.failed(now(), options.backoff) : 0;
  const entity_fate fate = fate_after(end, streak, options);
  if (reason.failed()) {
    report_failure(entry.first, reason, fate, streak);
  }
  if (fate == entity_fate::hand_on) {
    rest(entry);
  } else if (fate != entity_fate::restart) {
    forget(entry, reason);
  } else if (reason.failed() || end.resident()) {
    restart_after(streak > 0 ? options.backoff.delay(streak, random()) : duration::zero(), entry);
  } else {
    start(entry);
  }
}

void population::report_failure(const std::string& id, const exit_reason& reason, entity_fate fate,
                                std::uint64_t streak) const {
  const std::string path = kind_.path_of(id);
  const error& cause = reason.cause();
  const directive action = fate == entity_fate::forget     ? directive::stop
                           : fate == entity_fate::escalate ? directive::escalate
                                                           : directive::restart;
  report(endpoint_of(ctx_).home(),
         crash{path, reason.handling(), cause, action, kind_.kind.plain->name});
  if (fate == entity_fate::escalate) {
    tenure_.reports_to.tell(
        escalation{{}, {errc::crashed, path + " failed: " + cause.what(), cause}});
  } else if (fate == entity_fate::restart && streak > kind_.options.max_restarts_in_a_row) {
    tenure_.reports_to.tell(cannot_start{});
  }
}

void population::restart_after(duration delay, entity_entry& entry) {
  set_state(entry.second, activity::backing_off);
  const auto again = [this, &entry] {
    start(entry);
    report(endpoint_of(ctx_).home(),
           restart{kind_.path_of(entry.first), ++entry.second.restarts, kind_.kind.plain->name});
  };
  delay == duration::zero() ? again() : ctx_.after(delay, again, restart_key(entry.first));
}

void population::rest(entity_entry& entry) {
  if (entry.second.state == activity::backing_off) {
    ctx_.cancel(restart_key(entry.first));
  }
  set_state(entry.second, activity::resting);
}

void population::forget(entity_entry& entry, exit_reason reason) {
  rest(entry);
  --resting_;
  dismiss(entry.second.actor.endpoint(), std::move(reason));
  all_.erase(all_.find(entry.first));
  if (all_.empty()) {
    ctx_.cancel(sweep_key);
    all_.rehash(0);
  }
}

void population::stop_the_idle() {
  for (auto& [id, each] : all_) {
    if (load_of(each.actor.endpoint()) > 0) {
      each.quiet_sweeps = 0;
    } else if (++each.quiet_sweeps == sweeps_until_idle + 1) {
      each.actor.drain();
    }
  }
}

void population::close() {
  phase_ = shard_phase::closing;
  for (entity_entry& entry : all_) {
    entry.second.has_news = false;
    entry.second.state == activity::running ? entry.second.actor.drain(exit_reason::shutdown())
                                            : rest(entry);
  }
  const auto overdue = [this] {
    phase_ = shard_phase::overdue;
    stop_all(stop_mode::kill);
  };
  ctx_.after(kind_.options.stop_deadline, overdue, deadline_key);
}

void population::abandon() {
  phase_ = shard_phase::abandoned;
  for (auto each = all_.begin(); each != all_.end();) {
    if (entity_entry& entry = *each++; entry.second.state != activity::running) {
      forget(entry, exit_reason::shutdown());
    }
  }
  // If the lease still serves, the registry has lost the record.
  const lease& held = *tenure_.held;
  const duration left = held.serves(now()) ? duration::zero() : held.stops_by() - now();
  stop_all(left > duration::zero() ? stop_mode::now : stop_mode::kill);
  ctx_.after(left, [this] { stop_all(stop_mode::kill); }, deadline_key);
}

void population::stop_all(stop_mode mode) {
  for (const auto& [id, each] : all_) {
    each.actor.endpoint().stop(exit_reason::shutdown(), mode);
  }
}

std::vector<unhandled_messages> population::take_unhandled() {
  ctx_.cancel(deadline_key);
  std::vector<unhandled_messages> found;
  for (auto each = all_.begin(); each != all_.end();) {
    entity_entry& entry = *each++;
    found.push_back({entry.first, take_backlog(entry.second.actor.endpoint())});
    forget(entry, exit_reason::shutdown());
  }
  return found;
}

bool population::takes_messages() const {
  return phase_ == shard_phase::open && takes_pressing_messages();
}

bool population::takes_pressing_messages() const {
  return phase_ <= shard_phase::closing && tenure_.held->serves(now());
}

} // namespace weir::detail
