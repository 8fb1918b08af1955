#include "app_core.hpp"

#include "weir/actors/detail/shortage.hpp"
#include "weir/actors/when.hpp"
#include "weir/supervision/supervisor.hpp"

#include <fmt/core.h>

namespace weir::messaging::detail {
namespace {

bool is_outage(const error& failure) noexcept {
  return failure.code() == errc::unreachable || failure.code() == errc::connection_lost
         || failure.code() == errc::timeout || weir::detail::is_shortage(failure);
}

/// Gives true if the supervisor should start `failed` again. Otherwise it is over.
bool survives(part& failed, const error& reason) {
  channel& home = failed.home();
  home.note_failure(reason);
  const bool is_source = failed.in == nullptr;
  if (is_source && home.sources_stopped && !failed.from) {
    return false;
  }
  const bool is_emitter = is_source && failed.from;
  if ((failed.is_connector && is_outage(reason))
      || (!is_emitter && failed.failures.failed(now(), home.delays) < home.attempts)) {
    ++home.restarts;
    *failed.state = channel_state::restarting;
    return true;
  }
  const error stopped = home.stop_for(reason);
  if (failed.from) {
    failed.from->close(stopped);
  }
  return false;
}

void finish(part& ended) {
  if (ended.in != nullptr && !ended.from->exhausted()) {
    ended.in->stop_sources();
    ended.from->abandon(
        {errc::stopped, fmt::format("the reader of channel \"{}\" has ended", ended.in->name)});
  }
  if (ended.kept_by) {
    ended.kept_by->close();
  }
  for (fanout* each : ended.writes) {
    each->leave();
  }
  *ended.state = channel_state::finished;
}

/// The parent of the supervisor. Its `on_stop` runs before its children are stopped, so that is
/// where the channels drain. The connectors commit afterwards, as they stop.
class director {
public:
  using protocol = weir::protocol<>;

  director(context& ctx, std::shared_ptr<app_core> app) : ctx_{ctx}, app_{std::move(app)} {}
  director(const director&) = delete;
  director& operator=(const director&) = delete;
  ~director() { app_->refuse_the_rest(); }

  task<> on_start() {
    // Each part's backoff and attempts bound its restarts, so the supervisor need not.
    const supervisor tree{ctx_, dynamic, {.restarts = unlimited}};
    app_->parts_left = app_->parts.size();
    std::size_t number = 0;
    for (part& each : app_->parts) {
      std::string name = fmt::format("{}#{}", each.home().name, ++number);
      std::ranges::replace(name, '/', '_');
      tree.child({.name = std::move(name), .backoff = each.home().delays},
                 task_child([this, &each](context&) { return run(each); }));
    }
    co_await tree.start();
    ctx_.launch(stop_when_done());
  }

  task<> on_stop() {
    for (auto& [name, each] : app_->channels) {
      each.stop_sources();
    }
    app_->missed_deadline = !co_await attempt(timeout(app_->options.drain_deadline, all_done()));
  }

private:
  task<> run(part& each) {
    if (*each.state != channel_state::finished) {
      if (!each.is_connector) {
        *each.state = channel_state::running;
      }
      each.failures.started(now());
      const auto outcome =
          co_await attempt(each.kept_by ? each.kept_by->run(each.body) : each.body());
      if (!outcome && survives(each, outcome.error())) {
        outcome.error().raise();
      }
      // Its output ends first, since the next flow may hold its messages until then.
      if (outcome && each.kept_by && each.out != nullptr && each.from->exhausted()) {
        each.writes.front()->leave();
        each.writes.erase(each.writes.begin());
        co_await each.kept_by->outlast();
      }
      finish(each);
      const std::scoped_lock lock{mutex_};
      --app_->parts_left;
      waiter_.wake();
    }
    // A connector's own actors are children of this one, and have answers yet to hear.
    co_await sleep(forever);
  }

  task<> all_done() {
    run_scope scope;
    {
      const std::scoped_lock lock{mutex_};
      waiter_ = scope.waker();
    }
    while (app_->parts_left > 0) {
      co_await scope.woken();
    }
  }

  task<> stop_when_done() {
    co_await all_done();
    ctx_.stop();
  }

  context& ctx_;
  std::shared_ptr<app_core> app_;
  std::mutex mutex_;
  waker waiter_;
};

} // namespace

any_ref start_director(const std::shared_ptr<app_core>& app) {
  return app->owner.spawn<director>(spawn_options{.name = app->options.name}, app);
}

} // namespace weir::messaging::detail
