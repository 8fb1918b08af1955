#include "instance.hpp"

#include "weir/actors/detail/inspection.hpp"
#include "weir/actors/detail/supervised.hpp"
#include "weir/actors/when.hpp"

namespace weir::detail {
namespace {

/// How long a killed child has to return from its handler before it counts as stuck.
constexpr std::chrono::seconds kill_grace{5};

try_future<exit_reason> end_of(const life& instance, duration limit) {
  auto [watcher, reason] = make_promise<exit_reason>();
  instance->add(std::move(watcher));
  return std::move(reason).until(later(now(), limit)).as_result();
}

error stuck(const supervised_child& child) {
  return {errc::stuck, child.actor.path() + " is stuck in a handler that does not return"};
}

task<bool> kill_instance(supervised_child& child, error why) {
  child.actor.endpoint().stop(why, stop_mode::kill);
  if (!co_await end_of(child.current, kill_grace)) {
    child.is_stuck = true;
    report_crash(child, stuck(child), directive::escalate);
    co_return false;
  }
  child.current = nullptr;
  child.last_exit = std::move(why);
  co_return true;
}

task<bool> end_current(supervised_child& child, stop_mode mode) {
  if (!child.current->announced()) {
    if (child.is_stuck) {
      co_return false;
    }
    child.actor.endpoint().stop(exit_reason::shutdown(), mode);
  }
  if (const auto reason = co_await end_of(child.current, child.options.stop_deadline)) {
    child.current = nullptr;
    child.last_exit = *reason;
  } else if (!co_await kill_instance(
                 child, {errc::timeout,
                         "it did not stop within " + to_string(child.options.stop_deadline)})) {
    co_return false;
  }
  if (child.last_exit.failed()) {
    report_crash(child, child.last_exit, directive::stop);
  }
  co_return true;
}

} // namespace

task<std::optional<exit_reason>> start_instance(supervised_child& child,
                                                receiver<child_ended> supervisor) {
  child.unpark();
  child.current = std::make_shared<watcher_list>();
  child.wanted = supervised_child::plan::run;
  child.is_stuck = false;
  child.is_starting = true;
  child.not_before = {};
  auto [started, outcome] = make_promise<>();
  incarnate(child.actor.endpoint(), std::move(started),
            [to = std::move(supervisor), actor = child.actor,
             instance = child.current](const exit_reason& reason) mutable {
              instance->announce(reason);
              to.tell(child_ended{{}, std::move(actor), std::move(instance), reason});
            });

  const result<void> start =
      co_await std::move(outcome).until(later(now(), child.options.start_deadline)).as_result();
  if (!start && start.error().code() == errc::timeout) {
    const error late{errc::timeout,
                     "it did not start within " + to_string(child.options.start_deadline)};
    co_return co_await kill_instance(child, late) ? late : stuck(child);
  }
  if (!start) {
    // An instance that stops itself normally while starting has started, and then ended.
    if (const auto reason = co_await end_of(child.current, forever); reason->failed()) {
      child.current = nullptr;
      co_return child.last_exit = *reason;
    }
  }
  if (child.options.backoff.first > duration::zero()
      || child.options.max_restarts_in_a_row != unlimited) {
    // Nothing else reads the streak, and reading the clock is not free.
    child.streak.started(now());
  }
  if (runtime& home = child.actor.endpoint().home();
      child.starts++ > 0 && anyone_hears_events(home)) {
    report(home, restart{child.actor.path(), child.starts - 1,
                         type_of_actor(child.actor.endpoint()).name});
  }
  child.is_starting = false;
  child.first_start.set();
  co_return std::nullopt;
}

verdict stop_instance(supervised_child& child, stop_mode mode) {
  if (child.current && !co_await end_current(child, mode)) {
    co_return stuck(child);
  }
  if (!child.subtree) {
    co_return std::nullopt;
  }
  // A supervisor leaves children behind if it is killed, is stopped while starting, or one is
  // stuck.
  co_return co_await stop_range(*child.subtree, child.subtree->children.begin(), mode);
}

verdict stop_range(tree_node& parent, child_list::iterator first, stop_mode mode) {
  std::vector<child_list::iterator> range;
  for (auto each = parent.children.end(); each != first;) {
    range.push_back(--each);
  }
  std::optional<exit_reason> stuck_child;
  const auto stop = [&](child_list::iterator each) -> task<> {
    if (auto failure = co_await stop_instance(*each, mode)) {
      stuck_child = std::move(failure);
    } else if (each->options.restart == temporary && each->starts > 0) {
      parent.children.forget(each, exit_reason::shutdown());
    }
  };
  if (parent.restarts == dynamic) {
    std::vector<task<>> stops;
    stops.reserve(range.size());
    for (const auto each : range) {
      stops.push_back(stop(each));
    }
    co_await when_all(std::move(stops));
  } else {
    for (const auto each : range) {
      co_await stop(each);
    }
  }
  co_return stuck_child;
}

void report_crash(const supervised_child& child, const exit_reason& reason, directive action) {
  if (runtime& home = child.actor.endpoint().home(); anyone_hears_events(home)) {
    report(home, crash{child.actor.path(), reason.handling(), reason.cause(), action,
                       type_of_actor(child.actor.endpoint()).name});
  }
}

} // namespace weir::detail
