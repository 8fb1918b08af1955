#include "supervisor_actor.hpp"

#include "instance.hpp"

#include "weir/actors/detail/supervised.hpp"
#include "weir/actors/when.hpp"

#include <fmt/core.h>

// A supervisor's own start and stop, and what its handles ask of it. Restarts are in restarts.cpp.
namespace weir::detail {
namespace {

error start_failure(const supervised_child& child, const exit_reason& reason) {
  return {errc::start_failed,
          fmt::format("{} failed to start: {}", child.actor.path(), reason.cause().what()),
          reason.cause()};
}

child_state state_now(const supervised_child& child) {
  if (child.wanted != supervised_child::plan::run) {
    return child_state::stopped;
  }
  return child.current ? child_state::running : child_state::waiting;
}

} // namespace

supervisor_actor::~supervisor_actor() {
  if (is_top()) {
    node_->given_up.announce(ended_.value_or(exit_reason::shutdown()));
  }
}

task<> supervisor_actor::on_start() {
  if (!is_top()) {
    co_await end_if(co_await start_all());
  }
}

task<> supervisor_actor::on_stop() {
  const stop_mode mode = draining(ctx_) ? stop_mode::drain : stop_mode::now;
  if (!ended_) {
    const auto stuck_child = co_await stop_range(node_->children.begin(), mode);
    if (stuck_child && is_top()) {
      node_->given_up.announce(*stuck_child);
    }
  }
}

task<> supervisor_actor::on(start_tree /*request*/, promise<void> started) {
  if (!started_) {
    if (auto failure = co_await start_all()) {
      co_await end_if(std::move(failure), std::exchange(started, {}));
    }
  }
  started.set();
}

task<> supervisor_actor::on(children_declared /*notice*/) {
  if (!started_) {
    co_return;
  }
  for (const child added : adopt_declared()) {
    if (const auto failure = co_await start_instance(*added, node_->actor)) {
      report_crash(*added, *failure, directive::stop);
      auto first_start = std::move(added->first_start);
      const error why = start_failure(*added, *failure);
      forget(added, *failure);
      first_start.fail(why);
    }
  }
}

task<> supervisor_actor::on(child_ended notice) {
  const child ended = node_->children.find(notice.actor);
  if (ended != node_->children.end() && ended->current == notice.ended) {
    ended->current = nullptr;
    ended->last_exit = notice.reason;
    co_await end_if(co_await handle_exit(ended, std::move(notice.reason)));
  }
}

task<> supervisor_actor::on(stop_request request, promise<void> done) {
  if (const auto stopped = co_await stop_for(request.which, stop_mode::drain, done)) {
    const any_ref actor = (*stopped)->actor;
    if (request.remove || (*stopped)->options.restart == temporary) {
      forget(*stopped, exit_reason::shutdown());
    } else {
      (*stopped)->wanted = supervised_child::plan::held;
      (*stopped)->park(exit_reason::shutdown());
    }
    co_await actor.stopped();
    done.set();
    co_await resume_starting(actor);
  }
}

task<> supervisor_actor::on(restart_request request, promise<void> done) {
  if (const auto stopped = co_await stop_for(request.which, stop_mode::now, done)) {
    supervised_child& restarting = **stopped;
    if (const auto failure = co_await start_instance(restarting, node_->actor)) {
      restarting.wanted = supervised_child::plan::held;
      restarting.park(*failure);
      done.fail(start_failure(restarting, *failure));
    }
    done.set();
    co_await resume_starting(restarting.actor);
  }
}

std::vector<child_status> supervisor_actor::on(status_request /*request*/) {
  if (!started_) {
    adopt_declared();
  }
  std::vector<child_status> all;
  for (const supervised_child& each : node_->children) {
    all.push_back({each.options.name, each.actor, state_now(each),
                   std::max<std::uint64_t>(each.starts, 1) - 1, each.last_exit});
  }
  return all;
}

std::vector<supervisor_actor::child> supervisor_actor::adopt_declared() {
  std::vector<child> added;
  for (supervised_child& each : node_->take_declared()) {
    added.push_back(node_->children.add(std::move(each)));
  }
  return added;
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
  if (!co_await stop_instance(*found, mode)) {
    const error why = stuck(*found);
    asker.fail(why);
    co_await end_if(why);
    co_return std::nullopt;
  }
  co_return found;
}

supervisor_actor::verdict supervisor_actor::start_all() {
  started_ = true;
  adopt_declared();
  for (supervised_child& each : node_->children) {
    if (each.wanted == supervised_child::plan::held) {
      continue;
    }
    if (const auto failure = co_await start_instance(each, node_->actor)) {
      report_crash(each, *failure, directive::escalate);
      const error why = start_failure(each, *failure);
      each.first_start.fail(why);
      co_return why;
    }
  }
  co_return std::nullopt;
}

// Stops the children, and then this supervisor. A failure of the top is for whoever waits for it,
// such as `starter`, and is the owner's if no one does.
task<> supervisor_actor::end_if(std::optional<exit_reason> reason, promise<void> starter) {
  if (!reason) {
    co_return;
  }
  const stop_mode mode = reason->failed() ? stop_mode::now : stop_mode::drain;
  if (auto worse = co_await stop_range(node_->children.begin(), mode); worse && !reason->failed()) {
    reason = std::move(worse);
  }
  if (is_top() && reason->failed()) {
    const bool heard = node_->given_up.announce(*reason) || starter.wanted();
    starter.fail(reason->cause());
    if (!heard) {
      inject_crash(node_->owner.endpoint(), reason->cause());
    }
  }
  ended_ = reason;
  ctx_.stop(std::move(*reason));
}

} // namespace weir::detail
