#include "supervisor_actor.hpp"

#include "weir/actors/this_actor.hpp"

#include <fmt/core.h>

// What a supervisor does when a child ends.
namespace weir::detail {

using plan = supervised_child::plan;

bool supervisor_actor::restarts_groups() const noexcept {
  return node_->restarts == one_for_all || node_->restarts == rest_for_one;
}

// Does all but the starting, which it leaves to `start_due`.
verdict supervisor_actor::handle_exit(child ended, exit_reason reason) {
  if (ended->subtree || ended->is_stuck) {
    if (auto stuck = co_await stop_instance(*ended, stop_mode::now)) {
      co_return stuck;
    }
  }
  const directive action = after_exit(ended->options, reason);
  if (action == directive::stop) {
    co_return retire(ended, reason);
  }
  auto refusal = count_restart(*ended, reason, action);
  if (refusal || reason.failed()) {
    report_crash(*ended, reason, refusal ? directive::escalate : directive::restart);
  }
  if (refusal || !restarts_groups()) {
    co_return refusal;
  }
  co_return co_await stop_group(ended);
}

// The next try waits its turn in the mailbox, or a child that never starts would hold up all else.
verdict supervisor_actor::handle_failed_start(child failed, exit_reason reason) {
  const any_ref actor = failed->actor;
  auto why_end = co_await handle_exit(failed, std::move(reason));
  if (!why_end) {
    start_later(actor, duration::zero());
  }
  co_return why_end;
}

// Counts the restart and sets its time, or gives the reason why there must be none.
std::optional<exit_reason> supervisor_actor::count_restart(supervised_child& ended,
                                                           const exit_reason& reason,
                                                           directive action) {
  const auto refuse = [&](errc code, const std::string& why) {
    return error{code,
                 fmt::format("{} gave up {}: {}: {}", node_->actor.path(), why, ended.actor.path(),
                             reason.cause().what()),
                 reason.cause()};
  };
  if (action == directive::escalate) {
    return refuse(errc::crashed, "at once");
  }
  const time_point moment = now();
  const supervisor_options& limit = node_->options;
  if (!window_.admit(moment, limit)) {
    return refuse(errc::restart_limit, fmt::format("after {} restarts within {}", limit.restarts,
                                                   to_string(limit.within)));
  }
  const std::uint64_t in_a_row = ended.streak.failed(moment, ended.options.backoff);
  if (in_a_row > ended.options.max_restarts_in_a_row) {
    return refuse(errc::restart_limit, fmt::format("after {} restarts in a row", in_a_row - 1));
  }
  if (const backoff& policy = ended.options.backoff; policy.first > duration::zero()) {
    ended.not_before = later(moment, policy.delay(in_a_row, random()));
  }
  return std::nullopt;
}

verdict supervisor_actor::stop_group(child ended) {
  // `ended` is not temporary, so it is still in the list afterwards.
  const auto first = [&] {
    return node_->restarts == one_for_all ? node_->children.begin() : ended;
  };
  auto stuck_sibling = co_await stop_range(*node_, first(), stop_mode::now);
  for (child each = first(); each != node_->children.end(); ++each) {
    if (each->wanted == plan::finished) {
      each->wanted = plan::run;
      each->unpark();
    }
  }
  co_return stuck_sibling;
}

// Leaves a child stopped. Gives a reason if that ends this supervisor.
std::optional<exit_reason> supervisor_actor::retire(child ended, const exit_reason& reason) {
  if (reason.failed()) {
    report_crash(*ended, reason, directive::stop);
  }
  const bool significant = ended->options.significant;
  if (ended->options.restart == temporary || node_->restarts == dynamic) {
    node_->children.forget(ended, reason);
  } else {
    ended->wanted = plan::finished;
    ended->park(reason);
  }
  const auto still_matters = [](const supervised_child& each) {
    return each.options.significant && each.wanted == plan::run;
  };
  if (significant
      && (node_->options.stops_after == auto_shutdown::any_significant
          || std::ranges::none_of(node_->children, still_matters))) {
    return exit_reason::shutdown();
  }
  return std::nullopt;
}

// Starts `one` if it waits, or in a group all that wait, in order, as far as the first backoff.
task<> supervisor_actor::start_due(any_ref one) {
  child_list& all = node_->children;
  child each = restarts_groups() ? all.begin() : all.find(one);
  const child last = restarts_groups() || each == all.end() ? all.end() : std::next(each);
  for (; each != last; ++each) {
    if (each->wanted != plan::run || each->current) {
      continue;
    }
    if (each->not_before != time_point{} && each->not_before > now()) {
      start_later(each->actor, each->not_before - now());
      break;
    }
    if (auto failure = co_await start_instance(*each, node_->actor)) {
      co_await end_if(co_await handle_failed_start(each, std::move(*failure)));
      break;
    }
  }
}

void supervisor_actor::start_later(const any_ref& one, duration wait) {
  ctx_.after(wait, [this, one] { return start_due(one); }, one.path());
}

} // namespace weir::detail
