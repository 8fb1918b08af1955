#include "instance.hpp"
#include "supervisor_actor.hpp"

#include "weir/actors/when.hpp"

#include <fmt/core.h>

// What a supervisor does when a child ends.
namespace weir::detail {

using plan = supervised_child::plan;

bool supervisor_actor::restarts_groups() const noexcept {
  return node_->restarts == one_for_all || node_->restarts == rest_for_one;
}

supervisor_actor::verdict supervisor_actor::handle_exit(child ended, exit_reason reason) {
  // Each round is one failure: first the exit, then any start that fails while mending it.
  for (;;) {
    const directive action = after_exit(ended->options, reason);
    if (action == directive::stop) {
      auto why_end = retire(ended, reason);
      if (why_end || !restarts_groups()) {
        co_return why_end;
      }
      ended = node_->children.begin();
    } else if (auto refusal = count_restart(*ended, reason, action)) {
      report_crash(*ended, reason, directive::escalate);
      co_return refusal;
    } else if (reason.failed()) {
      report_crash(*ended, reason, directive::restart);
    }
    if (action == directive::restart && restarts_groups()) {
      if (auto stuck_sibling = co_await stop_group(ended)) {
        co_return stuck_sibling;
      }
    }
    auto failed = co_await start_due(ended);
    if (!failed) {
      co_return std::nullopt;
    }
    std::tie(ended, reason) = std::move(*failed);
  }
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
  if (action == directive::escalate || ended.is_stuck) {
    return refuse(ended.is_stuck ? errc::stuck : errc::crashed, "at once");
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
  ended.not_before = later(moment, ended.options.backoff.delay(in_a_row, random()));
  return std::nullopt;
}

supervisor_actor::verdict supervisor_actor::stop_group(child ended) {
  // `ended` is not temporary, so it is still in the list afterwards.
  const auto first = [&] {
    return node_->restarts == one_for_all ? node_->children.begin() : ended;
  };
  auto stuck_sibling = co_await stop_range(first(), stop_mode::now);
  for (child each = first(); each != node_->children.end(); ++each) {
    if (each->wanted == plan::finished) {
      each->wanted = plan::run;
    }
  }
  co_return stuck_sibling;
}

// Starts `one`, or in a group all that wait, in order. Gives the child that failed to start.
task<std::optional<std::pair<supervisor_actor::child, exit_reason>>>
supervisor_actor::start_due(child one) {
  const child last = restarts_groups() ? node_->children.end() : std::next(one);
  for (child each = restarts_groups() ? node_->children.begin() : one; each != last; ++each) {
    if (each->wanted != plan::run || each->current) {
      continue;
    }
    if (const duration wait = each->not_before - now(); wait > duration::zero()) {
      ctx_.after(
          wait, [this, actor = each->actor] { return resume_starting(actor); }, each->actor.path());
      break;
    }
    if (auto failure = co_await start_instance(*each, node_->actor)) {
      co_return std::pair{each, std::move(*failure)};
    }
  }
  co_return std::nullopt;
}

// For when a backoff is over, or the child that was waiting it out has been dealt with otherwise.
task<> supervisor_actor::resume_starting(any_ref waited) {
  const child found = node_->children.find(waited);
  if (found == node_->children.end() && !restarts_groups()) {
    co_return;
  }
  if (auto failed = co_await start_due(found)) {
    co_await end_if(co_await handle_exit(failed->first, std::move(failed->second)));
  }
}

// Stops the children from `first` on: in reverse, or all at once if they have no order.
supervisor_actor::verdict supervisor_actor::stop_range(child first, stop_mode mode) {
  std::vector<child> range;
  for (child each = node_->children.end(); each != first;) {
    range.push_back(--each);
  }
  if (node_->restarts == dynamic) {
    std::vector<task<bool>> stops;
    stops.reserve(range.size());
    for (const child each : range) {
      stops.push_back(stop_instance(*each, mode));
    }
    co_await when_all(std::move(stops));
  }
  std::optional<exit_reason> stuck_child;
  for (const child each : range) {
    if (node_->restarts == dynamic ? each->current != nullptr
                                   : !co_await stop_instance(*each, mode)) {
      stuck_child = stuck(*each);
    } else if (each->options.restart == temporary && each->starts > 0) {
      forget(each, exit_reason::shutdown());
    }
  }
  co_return stuck_child;
}

// Leaves a child stopped. Gives a reason if that ends this supervisor.
std::optional<exit_reason> supervisor_actor::retire(child ended, const exit_reason& reason) {
  if (reason.failed()) {
    report_crash(*ended, reason, directive::stop);
  }
  const bool significant = ended->options.significant;
  if (ended->options.restart == temporary || node_->restarts == dynamic) {
    forget(ended, reason);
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

void supervisor_actor::forget(child gone, const exit_reason& reason) {
  gone->dismiss(reason);
  node_->children.remove(gone);
}

} // namespace weir::detail
