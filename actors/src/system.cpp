#include "weir/actors/system.hpp"

#include "cell/cell.hpp"
#include "engine/thread_engine.hpp"
#include "stop_signals.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cerrno>

namespace weir {
namespace {

using detail::cell;

/// How long a killed actor gets to go before it counts as stuck. It is part of the deadline.
duration kill_grace(duration deadline) {
  return std::min<duration>(deadline / 2, std::chrono::seconds{1});
}

bool stops_within(const any_ref& actor, duration limit) {
  return actor.stopped()
      .until(later(actor.endpoint().engine().now(), limit))
      .as_result()
      .get()
      .has_value();
}

// The signals are caught before `begin`, so that one that comes at once is not fatal.
void wait_for_shutdown(detail::runtime& home, std::invocable auto begin) {
  const detail::stop_signals signals{[&home](int signal) { home.want_shutdown({}, signal); }};
  begin();
  home.engine().wait(home.shutdown_wanted(), never);
}

task<> run_then_shut_down(callback<context&> main, context& root) {
  exit_reason reason;
  try {
    co_await main(root);
  } catch (...) {
    reason = error::from(std::current_exception());
  }
  cell::of(root).home().want_shutdown(reason);
}

} // namespace

system::system(const system_options& options)
    : system{options, std::make_unique<detail::thread_engine>(options)} {
}

system::system(const system_options& options, std::unique_ptr<engine> runs_on)
    : system{*new detail::runtime{options, std::move(runs_on), nullptr}} {
}

system::system(detail::runtime& made) : keep_root_{cell::make_root(made)} {
  made.retain();
  root_ = &static_cast<cell&>(*keep_root_);
}

system::~system() {
  shutdown();
  if (!root_->self().stopped().ready()) {
    return; // A handler still runs on the engine's threads, so they have to stay.
  }
  detail::runtime& home = keep_root_->home();
  home.close();
  home.release();
}

shutdown_report system::serve() {
  wait_for_shutdown(keep_root_->home(), [] {});
  return shutdown();
}

shutdown_report system::shutdown() {
  if (report_) {
    return *report_;
  }
  detail::runtime& home = keep_root_->home();
  const any_ref root = root_->self();
  const duration deadline = home.options().shutdown_deadline;
  std::vector<std::string> missed;
  root.drain(exit_reason::shutdown());
  if (!stops_within(root, deadline - kill_grace(deadline))) {
    missed = cell::of(*root_).holdouts(cell::holdout::asked_to_stop);
    root.kill();
    if (!stops_within(root, kill_grace(deadline))) {
      for (std::string& stuck : cell::of(*root_).holdouts(cell::holdout::any)) {
        missed.push_back(std::move(stuck));
      }
    }
    std::ranges::sort(missed);
    missed.erase(std::unique(missed.begin(), missed.end()), missed.end());
    detail::event_log::warn(fmt::format("these missed the shutdown deadline of {}: {}",
                                        to_string(deadline), fmt::join(missed, ", ")));
  }
  report_ = home.shutdown_cause();
  report_->missed = std::move(missed);
  return *report_;
}

std::uint64_t system::dead_letters() const noexcept {
  return keep_root_->home().dead_letters();
}

void system::launch(task<> work) {
  if (detail::running_actor != nullptr) {
    throw error{errc::would_block, "an actor may not hold its thread in system::run: use co_await"};
  }
  cell::of(*root_).signal([work = std::move(work)](cell& root) mutable {
    if (root.has_instance()) {
      root.launch(std::move(work));
    }
  });
}

void system::raise_if_interrupted(const error& failure) const {
  // A task that the root dropped as it stopped leaves only a broken promise.
  if (failure.code() == errc::broken_promise && cell::of(*root_).asked_to_stop()) {
    const exit_reason reason = keep_root_->home().shutdown_cause().reason;
    (reason.failed() ? reason.cause() : error{errc::interrupted, "the system has shut down"})
        .raise();
  }
}

int run(const callback<context&>& main, const system_options& options) {
  system actors{options};
  wait_for_shutdown(actors.keep_root_->home(),
                    [&] { actors.launch(run_then_shut_down(main, actors.root())); });
  const shutdown_report report = actors.shutdown();
  if (report.signal != 0) {
    return 128 + report.signal;
  }
  if (report.reason.failed()) {
    fmt::print(stderr, "{}: {}\n", program_invocation_short_name, report.reason.cause().what());
  }
  return report.reason.failed() || !report.missed.empty() ? 1 : 0;
}

} // namespace weir
