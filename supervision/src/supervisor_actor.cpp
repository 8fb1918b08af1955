#include "supervisor_actor.hpp"

#include "weir/actors/detail/supervised.hpp"
#include "weir/supervision/detail/inspection.hpp"

#include <fmt/core.h>

// A supervisor's own start and stop, and what its handles ask of it. Restarts are in restarts.cpp.
namespace weir::detail {
namespace {

using plan = supervised_child::plan;

error start_failure(const supervised_child& child, const exit_reason& reason) {
  return {errc::start_failed,
          fmt::format("{} failed to start: {}", child.actor.path(), reason.cause().what()),
          reason.cause()};
}

} // namespace

supervisor_actor::~supervisor_actor() {
  conclude();
}

task<> supervisor_actor::on_start() {
  if (!is_top()) {
    co_await end_if(co_await start_all());
  }
}

task<> supervisor_actor::on_stop() {
  if (!ended_) {
    co_await stop_children(exit_reason::shutdown(),
                           draining(ctx_) ? stop_mode::drain : stop_mode::now);
  }
}

task<> supervisor_actor::on(start_tree /*request*/, promise<void> started) {
  starter_ = std::move(started);
  if (!started_) {
    co_await end_if(co_await start_all());
  }
  if (!ended_) {
    starter_.set();
  }
}

// One at a time, so that a group restart that one of them causes does not take in the next.
task<> supervisor_actor::on(children_declared /*notice*/) {
  for (std::size_t left = node_->declared.size(); left > 0 && started_ && !ended_; --left) {
    co_await end_if(co_await start_added(node_->children.add(*node_->declared.take())));
  }
}

task<> supervisor_actor::on(child_ended notice) {
  const child ended = node_->children.find(notice.actor);
  if (ended == node_->children.end() || ended->current != notice.ended) {
    co_return;
  }
  ended->current = nullptr;
  ended->last_exit = notice.reason;
  if (auto why_end = co_await handle_exit(ended, std::move(notice.reason))) {
    co_await end_if(std::move(why_end));
  } else {
    co_await start_due(std::move(notice.actor));
  }
}

task<> supervisor_actor::on(stop_request request, promise<void> done) {
  if (const auto stopped = co_await stop_for(request.which, stop_mode::drain, done)) {
    const any_ref actor = (*stopped)->actor;
    if (request.remove || (*stopped)->options.restart == temporary) {
      node_->children.forget(*stopped, exit_reason::shutdown());
    } else {
      (*stopped)->wanted = plan::held;
      (*stopped)->park(exit_reason::shutdown());
    }
    co_await actor.stopped();
    done.set();
    co_await start_due(actor);
  }
}

task<> supervisor_actor::on(restart_request request, promise<void> done) {
  if (const auto stopped = co_await stop_for(request.which, stop_mode::now, done)) {
    supervised_child& restarting = **stopped;
    if (const auto failure = co_await start_instance(restarting, node_->actor)) {
      if (!co_await stop_or_give_up(restarting, stop_mode::now, done)) {
        co_return;
      }
      report_crash(restarting, *failure, directive::stop);
      restarting.wanted = plan::held;
      restarting.park(*failure);
      done.fail(start_failure(restarting, *failure));
    }
    done.set();
    co_await start_due(restarting.actor);
  }
}

std::vector<child_status> supervisor_actor::on(status_request /*request*/) {
  if (!started_) {
    node_->adopt_declared();
  }
  std::vector<child_status> all;
  for (const supervised_child& each : node_->children) {
    all.push_back(each.status());
  }
  return all;
}

verdict supervisor_actor::start_all() {
  started_ = true;
  node_->adopt_declared();
  for (child each = node_->children.begin(); each != node_->children.end(); ++each) {
    if (each->wanted == plan::held) {
      continue;
    }
    if (const auto failure = co_await start_instance(*each, node_->actor)) {
      report_crash(*each, *failure, directive::escalate);
      const error why = start_failure(*each, *failure);
      if (each->first_start.wanted() && !each->is_stuck) {
        refuse_start(each, *failure);
      }
      co_return why;
    }
  }
  co_return std::nullopt;
}

// A failure is for the caller of `add`. With no one to hear of it, the child's policy decides.
verdict supervisor_actor::start_added(child added) {
  auto failure = co_await start_instance(*added, node_->actor);
  if (!failure) {
    co_return std::nullopt;
  }
  if (!added->first_start.wanted() || added->is_stuck) {
    co_return co_await handle_failed_start(added, std::move(*failure));
  }
  report_crash(*added, *failure, directive::stop);
  refuse_start(added, *failure);
  co_return std::nullopt;
}

// The name is free before the caller of `add` hears.
void supervisor_actor::refuse_start(child failed, const exit_reason& reason) {
  auto adder = std::move(failed->first_start);
  const error why = start_failure(*failed, reason);
  node_->children.forget(failed, reason);
  adder.fail(why);
}

// Ends a child's instance because `asker` asked, or else fails `asker`.
task<std::optional<supervisor_actor::child>>
supervisor_actor::stop_for(const child_id& which, stop_mode mode, promise<void>& asker) {
  const child found = node_->children.find(which);
  if (found == node_->children.end() || !started_) {
    const auto* name = std::get_if<std::string>(&which);
    asker.fail(
        {errc::not_found, fmt::format("{} has started no child \"{}\"", node_->actor.path(),
                                      name != nullptr ? *name : std::get<any_ref>(which).path())});
    co_return std::nullopt;
  }
  co_return co_await stop_or_give_up(*found, mode, asker) ? std::optional{found} : std::nullopt;
}

task<bool> supervisor_actor::stop_or_give_up(supervised_child& which, stop_mode mode,
                                             promise<void>& asker) {
  const auto stuck = co_await stop_instance(which, mode);
  if (stuck) {
    asker.fail(stuck->cause());
    co_await end_if(stuck);
  }
  co_return !stuck;
}

// Stops the children, and then this supervisor.
task<> supervisor_actor::end_if(std::optional<exit_reason> reason) {
  if (reason) {
    co_await stop_children(*reason, reason->failed() ? stop_mode::now : stop_mode::drain);
    ctx_.stop(*ended_);
  }
}

task<> supervisor_actor::stop_children(exit_reason reason, stop_mode mode) {
  const auto stuck = co_await stop_range(*node_, node_->children.begin(), mode);
  ended_ = stuck && !reason.failed() ? *stuck : reason;
  if (stuck) {
    conclude(); // The destructor has to wait for that child, perhaps for ever.
  }
}

// Ends the tree, frees its names, and only then says so. A failure is for whoever waits for the
// tree, and is the owner's if no one does.
void supervisor_actor::conclude() {
  if (!is_top() || node_->given_up.announced()) {
    return;
  }
  const exit_reason reason = ended_.value_or(exit_reason::shutdown());
  node_->dismiss_children();
  dismiss(node_->actor.endpoint(), reason);
  top_watch::announce(node_->owner, node_->actor, reason);
  const bool heard = node_->given_up.announce(reason) || starter_.wanted();
  starter_.fail(reason.cause());
  if (reason.failed() && !heard) {
    inject_crash(node_->owner.endpoint(), reason.cause());
    // No rule may resume the owner, since it would go on without its tree.
    node_->owner.endpoint().stop(reason, stop_mode::crash);
  }
}

} // namespace weir::detail
