#include "weir/actors/system.hpp"

#include "cell/cell.hpp"
#include "engine/thread_engine.hpp"
#include "shutdown.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace weir {
namespace {

using detail::cell;

bool stops_within(const any_ref& actor, duration limit) {
  return actor.stopped()
      .until(later(actor.endpoint().engine().now(), limit))
      .as_result()
      .get()
      .has_value();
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
  detail::wait_for_shutdown(keep_root_->home(), [] {});
  return shutdown();
}

shutdown_report system::shutdown() {
  return report_ ? *report_ : shut_down_within(keep_root_->home().options().shutdown_deadline, {});
}

shutdown_report system::shut_down_within(duration limit, std::vector<std::string> missed) {
  detail::runtime& home = keep_root_->home();
  const any_ref root = root_->self();
  const auto name_holdouts = [&](cell::holdout which) {
    std::ranges::move(cell::of(*root_).holdouts(which), std::back_inserter(missed));
  };
  root.drain(exit_reason::shutdown());
  if (!stops_within(root, limit - detail::kill_grace(limit))) {
    name_holdouts(cell::holdout::asked_to_stop);
    root.kill();
    if (!stops_within(root, detail::kill_grace(limit))) {
      name_holdouts(cell::holdout::any);
    }
  }
  if (!missed.empty()) {
    std::ranges::sort(missed);
    missed.erase(std::unique(missed.begin(), missed.end()), missed.end());
    detail::event_log::warn(fmt::format("these missed the shutdown deadline of {}: {}",
                                        to_string(home.options().shutdown_deadline),
                                        fmt::join(missed, ", ")));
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

} // namespace weir
