#include "weir/streams/stage.hpp"

#include "weir/actors/context.hpp"
#include "weir/actors/detail/push_pruned.hpp"
#include "weir/actors/engine.hpp"
#include "weir/streams/detail/stream_host.hpp"
#include "weir/streams/detail/wake_list.hpp"
#include "weir/streams/hop.hpp"

#include <mutex>

namespace weir {
namespace {

class stream_actor {
public:
  using protocol = weir::protocol<>;

  stream_actor(context& ctx, task<> work) { ctx.launch(run(ctx, std::move(work))); }

private:
  static task<> run(context& ctx, task<> work) {
    co_await std::move(work);
    ctx.stop();
  }
};

} // namespace

template <>
inline constexpr std::string_view detail::type_name<stream_actor> = "stream";

struct waker::state {
  std::mutex mutex;
  promise<void> sleeper;
  bool woken = false; // While no one slept.
  std::atomic<bool> ended = false;

  // For an inner scope, which has no sleeper of its own.
  std::shared_ptr<detail::wake_list> list;
  run_scope* scope = nullptr;
  std::atomic<bool> listed = false; // A waker's exchange pairs with that of `wake_list::take`.
};

void waker::wake() const noexcept {
  if (state_ && state_->list) {
    if (!state_->listed.exchange(true, std::memory_order_acq_rel)) {
      state_->list->add(state_->scope);
    }
  } else if (state_) {
    std::unique_lock lock{state_->mutex};
    promise<void> sleeper = std::exchange(state_->sleeper, {});
    state_->woken = state_->woken || !sleeper.wanted();
    lock.unlock();
    sleeper.set();
  }
}

bool waker::stream_has_ended() const noexcept {
  return !state_ || state_->ended.load(std::memory_order_relaxed);
}

stop_guard::~stop_guard() {
  if (actor_) {
    actor_.stop();
  }
}

run_scope::run_scope(run_scope& outer, std::shared_ptr<detail::wake_list> woken)
    : whole_{outer.whole_} {
  waker::state& shared = *waker().state_;
  shared.list = std::move(woken);
  shared.scope = this;
}

const waker& run_scope::waker() {
  if (!waker_.state_) {
    waker_.state_ = std::make_shared<waker::state>();
  }
  return waker_;
}

void run_scope::wake_at(time_point moment) {
  if (moment < wakes_at_) {
    timer::start(wakes_at_ = moment);
  }
}

void run_scope::wake_soon() {
  if (std::exchange(wakes_at_, time_point::min()) != time_point::min()) {
    start_after_others();
  }
}

stop_guard run_scope::spawn(task<> work) {
  return stop_guard{
      detail::push_pruned(whole_->spawned_, detail::spawn_task(this_actor(), std::move(work)),
                          [](const any_ref& each) { return !each.endpoint().alive(); })};
}

void run_scope::keep(task<> work) {
  if (whole_->start(work)) {
    return;
  }
  detail::push_pruned(whole_->kept_, std::move(work),
                      [](const task<>& each) { return each.done(); });
}

future<> run_scope::woken() {
  waker::state& shared = *waker().state_;
  const std::scoped_lock lock{shared.mutex};
  if (std::exchange(shared.woken, false)) {
    return future<>{nullptr};
  }
  auto [sleeper, wakeup] = make_promise<>();
  shared.sleeper = std::move(sleeper);
  return std::move(wakeup);
}

task<> run_scope::join_spawned() {
  for (const any_ref& each : spawned_) {
    co_await each.stopped();
  }
}

void run_scope::finished(detail::task_frame& /*frame*/) noexcept {
  waker().wake();
}

void run_scope::expired() noexcept {
  wakes_at_ = never;
  waker().wake();
}

void run_scope::mark_ended() const noexcept {
  waker_.state_->ended.store(true, std::memory_order_relaxed);
}

namespace detail {

void wake_list::add(run_scope* woken) noexcept {
  std::unique_lock lock{mutex_};
  woken_.push_back(woken);
  lock.unlock();
  outer_.wake();
}

const std::vector<run_scope*>& wake_list::take() noexcept {
  taken_.clear();
  std::unique_lock lock{mutex_};
  taken_.swap(woken_);
  lock.unlock();
  for (const run_scope* each : taken_) {
    each->waker_.state_->listed.exchange(false, std::memory_order_acq_rel);
  }
  return taken_;
}

void stream_host::run(task<> work) const noexcept {
  guarded([&] { spawn_task(*parent_, std::move(work)); });
}

any_ref spawn_task(context& parent, task<> work) {
  return parent.spawn<stream_actor>(std::move(work));
}

void share_work() noexcept {
  endpoint_of(*running_actor).engine().share();
}

std::exception_ptr producer_stopped() {
  return std::make_exception_ptr(
      error{errc::stopped, "the actor that fed this stream has stopped"});
}

} // namespace detail
} // namespace weir
