#include "instance.hpp"

#include "weir/actors/detail/supervised.hpp"
#include "weir/actors/this_actor.hpp"

namespace weir::detail {
namespace {

/// How long a killed child has to return from its handler before it counts as stuck.
constexpr std::chrono::seconds kill_grace{5};

try_future<exit_reason> end_of(const life& instance, duration limit) {
  auto [watcher, reason] = make_promise<exit_reason>();
  instance->add(std::move(watcher));
  return std::move(reason).until(later(now(), limit)).as_result();
}

task<bool> kill_instance(supervised_child& child, error why) {
  child.actor.endpoint().stop(why, stop_mode::kill);
  if (!co_await end_of(child.current, child.subtree ? forever : kill_grace)) {
    child.is_stuck = true;
    report_crash(child, stuck(child), directive::escalate);
    co_return false;
  }
  child.current = nullptr;
  child.last_exit = std::move(why);
  co_return true;
}

} // namespace

task<std::optional<exit_reason>> start_instance(supervised_child& child,
                                                receiver<child_ended> supervisor) {
  if (child.current && !child.current->announced()) {
    co_return stuck(child);
  }
  child.current = std::make_shared<watcher_list>();
  child.is_stuck = false;
  child.wanted = supervised_child::plan::run;
  auto [started, outcome] = make_promise<>();
  incarnate(child.actor.endpoint(), std::move(started),
            [to = std::move(supervisor), actor = child.actor,
             instance = child.current](const exit_reason& reason) {
              instance->announce(reason);
              to.tell(child_ended{{}, actor, instance, reason});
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
    if (const auto reason = co_await end_of(child.current, kill_grace);
        !reason || reason->failed()) {
      child.current = reason ? nullptr : child.current;
      co_return child.last_exit = reason.value_or(stuck(child));
    }
  }
  child.streak.started(now());
  if (child.starts++ > 0) {
    report(child.actor.endpoint().home(), restart{child.actor.path(), child.starts - 1});
  }
  child.first_start.set();
  co_return std::nullopt;
}

task<bool> stop_instance(supervised_child& child, stop_mode mode) {
  if (!child.current || (child.is_stuck && !child.current->announced())) {
    co_return !child.current;
  }
  if (!child.current->announced()) {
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

error stuck(const supervised_child& child) {
  return {errc::stuck, child.actor.path() + " is stuck in a handler that does not return"};
}

void report_crash(const supervised_child& child, const exit_reason& reason, directive action) {
  report(child.actor.endpoint().home(),
         crash{child.actor.path(), reason.handling(), reason.cause(), action});
}

} // namespace weir::detail
