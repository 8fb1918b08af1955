#include "population.hpp"

#include "fence.hpp"

#include "weir/actors/detail/supervised.hpp"

namespace weir::detail {
namespace {

/// So an entity stops at most a quarter later than `idle_after` says.
constexpr std::uint8_t sweeps_until_idle = 4;

const std::string sweep_key = "sweep";
const std::string deadline_key = "deadline";

std::string restart_key(const std::string& id) {
  return "restart " + id;
}

} // namespace

population::population(context& ctx, const definition& kind, std::shared_ptr<const lease> held,
                       std::uint64_t token)
    : ctx_{ctx}, kind_{kind}, lease_{std::move(held)}, token_{token} {
  if (kind_.singleton) {
    at("");
  }
}

entity* population::find(std::string_view id) {
  const auto found = all_.find(id);
  return found == all_.end() ? nullptr : &found->second;
}

entity& population::at(std::string_view id) {
  if (entity* known = find(id)) [[likely]] {
    return *known;
  }
  if (all_.empty() && !kind_.singleton && kind_.options.idle_after != forever) {
    ctx_.every(
        kind_.options.idle_after / sweeps_until_idle, [this] { stop_the_idle(); }, sweep_key);
  }
  entity_entry& entry = *all_.try_emplace(std::string{id}).first;
  // This runs in the entity, which goes before this does, and reads only what never changes.
  const auto construct = [this, &entry](context& own) {
    return construct_fenced(kind_.kind, own, {entry.first, token_}, *lease_);
  };
  entry.second.actor = any_ref{
      make_dormant(ctx_, {.mailbox = {.capacity = kind_.options.mailbox_capacity}},
                   {kind_.kind.fenced, construct, [](const error& /*cause*/) { return false; }})};
  start(entry);
  return entry.second;
}

void population::start(entity_entry& entry) {
  entity& self = entry.second;
  self.running = true;
  self.quiet_sweeps = 0;
  self.failures.started(now());
  incarnate(self.actor.endpoint(), {},
            [shard = &endpoint_of(ctx_), &entry](const exit_reason& reason) {
              shard->tell(seal(entity_ended{{}, &entry, reason}));
            });
  if (phase_ == phase::closing) {
    self.actor.drain(exit_reason::shutdown());
  }
}

void population::ended(const entity_ended& notice) {
  entity_entry& entry = *notice.which;
  entity& self = entry.second;
  const exit_reason& reason = notice.reason;
  self.running = false;
  // The closing drain is behind every message that was accepted. What is left after it, the entity
  // stashed or sent to itself, and would again.
  const bool drained = phase_ == phase::closing && !reason.normal() && !reason.failed();
  if (drained || phase_ == phase::abandoned || !lease_->serves(now())) {
    forget(entry, exit_reason::shutdown());
    return;
  }

  // A message that crashed it is gone, so the restarts that follow cannot spin.
  const bool resident = kind_.singleton && phase_ == phase::open;
  const bool may_spin = reason.handling().empty() && (reason.failed() || resident);
  const std::uint64_t streak = may_spin ? self.failures.failed(now(), kind_.options.backoff) : 0;
  const bool again =
      resident
      || (self.actor.endpoint().backlog() > 0 && streak <= kind_.options.max_restarts_in_a_row);
  if (reason.failed()) {
    report(endpoint_of(ctx_).home(),
           crash{kind_.path_of(entry.first), reason.handling(), reason.cause(),
                 again ? directive::restart : directive::stop, kind_.kind.plain->name});
  }
  if (!again) {
    forget(entry, reason);
  } else if (reason.failed() || resident) {
    restart_after(may_spin ? kind_.options.backoff.delay(streak, random()) : duration::zero(),
                  entry);
  } else {
    start(entry);
  }
}

void population::restart_after(duration delay, entity_entry& entry) {
  const auto again = [this, &entry] {
    start(entry);
    report(endpoint_of(ctx_).home(),
           restart{kind_.path_of(entry.first), ++entry.second.restarts, kind_.kind.plain->name});
  };
  delay == duration::zero() ? again() : ctx_.after(delay, again, restart_key(entry.first));
}

void population::forget(entity_entry& entry, exit_reason reason) {
  dismiss(entry.second.actor.endpoint(), std::move(reason));
  all_.erase(all_.find(entry.first));
  if (all_.empty()) {
    ctx_.cancel(sweep_key);
    ctx_.cancel(deadline_key);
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
  phase_ = phase::closing;
  if (all_.empty()) {
    return;
  }
  for (const auto& [id, each] : all_) {
    if (each.running) {
      each.actor.drain(exit_reason::shutdown());
    }
  }
  ctx_.after(kind_.options.stop_deadline, [this] { stop_all(stop_mode::kill); }, deadline_key);
}

void population::abandon() {
  const duration left = lease_->stops_by() - now();
  if (all_.empty() || lease_->serves(now()) || left <= duration::zero()) {
    stop_all(stop_mode::kill); // If the lease still serves, the registry has lost the record.
  } else {
    stop_all(stop_mode::now);
    ctx_.after(left, [this] { stop_all(stop_mode::kill); }, deadline_key);
  }
}

void population::stop_all(stop_mode mode) {
  phase_ = phase::abandoned;
  for (entity_entry& entry : all_) {
    if (std::exchange(entry.second.running, true)) {
      entry.second.actor.endpoint().stop(exit_reason::shutdown(), mode);
    } else {
      ctx_.cancel(restart_key(entry.first));
      endpoint_of(ctx_).tell(seal(entity_ended{{}, &entry, exit_reason::shutdown()}));
    }
  }
}

bool population::takes_messages() const {
  return phase_ == phase::open && lease_->serves(now());
}

} // namespace weir::detail
