#include "weir/actors/context.hpp"

#include "cell.hpp"

#include "weir/actors/this_actor.hpp"

#include <fmt/core.h>

namespace weir {
namespace {

using detail::cell;

/// Suspends until the actor has handled the messages that have reached it so far.
class [[nodiscard]] turn : public std::suspend_always {
public:
  turn() = default;
  turn(const turn&) = delete;
  turn& operator=(const turn&) = delete;
  ~turn() { *waiter_ = nullptr; }

  void await_suspend(std::coroutine_handle<> waiter) const {
    *waiter_ = waiter;
    cell::running().deliver(detail::make_action<detail::lane::notice>([waiter = waiter_] {
      if (*waiter) {
        waiter->resume();
      }
    }));
  }

private:
  std::shared_ptr<std::coroutine_handle<>> waiter_ = std::make_shared<std::coroutine_handle<>>();
};

void handle(task<> body) {
  cell::running().extras().tasks.handle(std::move(body), nullptr);
}

// Not at once, because the caller may be a constructor.
task<> start_soon(task<> work) {
  co_await yield();
  co_await std::move(work);
}

// A timer or a watch outlives the request that happened to set it.
task<> untraced(task<> work) {
  return detail::active_trace != nullptr ? detail::in_trace({}, std::move(work)) : std::move(work);
}

task<> tick_at(time_point due, duration period, callback<> tick) {
  for (;;) {
    co_await sleep_until(due);
    co_await turn{};
    handle(tick());
    if (period == forever) {
      co_return;
    }
    due = later(due, period * (1 + (now() - due) / period));
  }
}

task<> tick_when_idle(duration quiet, callback<> idle) {
  cell& self = cell::running();
  time_point& last_message = self.extras().last_message;
  for (;;) {
    co_await sleep_until(later(last_message, quiet));
    co_await turn{};
    if (now() - last_message >= quiet) {
      last_message = now();
      handle(idle());
    }
  }
}

task<> notice_stop(any_ref other, callback<exit_reason> stopped) {
  exit_reason reason = co_await other.stopped();
  co_await turn{};
  handle(stopped(std::move(reason)));
}

// These begin with a NUL, so as not to meet a user's key.
std::string idle_key() {
  return {'\0'};
}

std::string watch_key(const any_ref& other) {
  return idle_key() + fmt::format("{:x}", reinterpret_cast<std::uintptr_t>(&other.endpoint()));
}

} // namespace

any_ref context::self() noexcept {
  return any_ref{detail::endpoint_ptr{&cell::of(*this)}};
}

const topic<event>& context::events() noexcept {
  return cell::of(*this).home().events();
}

void context::shut_down() noexcept {
  cell::of(*this).home().want_shutdown();
}

void context::stop(exit_reason reason) {
  expect_inside();
  cell::of(*this).begin_stop(std::move(reason), detail::stop_mode::now);
}

void context::launch(task<> work, std::string key) {
  begin(start_soon(std::move(work)), std::move(key));
}

void context::launch(const callback<>& work, std::string key) {
  launch(work(), std::move(key));
}

void context::after(duration delay, callback<> tick, std::string key) {
  begin(untraced(tick_at(later(now(), delay), forever, std::move(tick))), std::move(key));
}

void context::every(duration period, callback<> tick, std::string key) {
  if (period <= duration::zero()) {
    throw error{errc::invalid_argument, "a timer's period must be more than zero"};
  }
  begin(untraced(tick_at(later(now(), period), period, std::move(tick))), std::move(key));
}

void context::cancel(const std::string& key) {
  expect_inside();
  cell::of(*this).extras().tasks.cancel(key);
}

void context::when_idle(duration quiet, callback<> idle) {
  if (quiet <= duration::zero()) {
    throw error{errc::invalid_argument, "an idle timeout must be more than zero"};
  }
  cancel(idle_key());
  detail::cell_extras& extras = cell::of(*this).extras();
  extras.minds_idleness = quiet != forever && idle;
  if (extras.minds_idleness) {
    extras.last_message = now();
    begin(untraced(tick_when_idle(quiet, std::move(idle))), idle_key());
  }
}

void context::watch(const any_ref& other, callback<exit_reason> stopped) {
  begin(untraced(notice_stop(other, std::move(stopped))), watch_key(other));
}

void context::unwatch(const any_ref& other) {
  cancel(watch_key(other));
}

void context::unstash() {
  expect_inside();
  cell::of(*this).unstash_all();
}

void context::begin(task<> work, std::string key) {
  expect_inside();
  if (cell& self = cell::of(*this); self.has_instance()) {
    self.extras().tasks.launch(std::move(work), std::move(key));
  }
}

void context::expect_inside() const {
  if (detail::running_actor != this) {
    throw error{errc::invalid_argument,
                "only an actor itself may use its timers, tasks, watches and stash, or stop itself "
                "through its context: send it a message instead"};
  }
}

void context::expect_type(const detail::actor_type& type) {
  // A cluster runs an actor under a copy of its type, whose name is still at the same address.
  if (const detail::actor_type& own = cell::of(*this).type(); own.name.data() != type.name.data()) {
    throw error{errc::wrong_type,
                fmt::format("this context belongs to a {}, not a {}", own.name, type.name)};
  }
}

namespace detail {

endpoint& endpoint_of(context& ctx) noexcept {
  return cell::of(ctx);
}

endpoint_ptr spawn(context& parent, const actor_type& type, const spawn_options& options,
                   void* (*construct)(void*, context&), void* closure) {
  cell& child = cell::make(cell::of(parent), type, options);
  endpoint_ptr made{&child};
  const std::optional<error> thrown = child.instantiate(construct, closure);
  child.hand_over();
  if (thrown) {
    thrown->raise();
  }
  return made;
}

endpoint_ptr find(context& ctx, std::string_view path, signature_list wanted) {
  return cell::of(ctx).home().names().find(path, wanted);
}

void stash_letter(owned<letter> message) {
  cell::running().stash_current(std::move(message));
}

void unstash_letters() {
  if (running_actor != nullptr) {
    cell::running().unstash_all();
  }
}

} // namespace detail
} // namespace weir
