#include "mailbox.hpp"

#include "weir/actors/detail/watcher_list.hpp"

#include <fmt/core.h>

// Starting and stopping. A request may come with the user's code on the call stack, so it only
// records what is wanted; `settle` acts on it from the run loop.
namespace weir::detail {

std::optional<error> cell::instantiate(void* (*construct)(void*, context&),
                                       void* closure) noexcept {
  const activation active{*this};
  const trace_activation none; // An actor outlives the request that happened to spawn it.
  phase_ = phase::starting;
  auto thrown = guarded([&] { object_ = construct(closure, *this); });
  if (thrown) {
    begin_stop(*thrown, stop_mode::crash);
    if (!supervised()) {
      give_up_family_names(); // The caller may try again before the children have gone.
    }
  } else if (type_->on_start == nullptr) {
    finish_starting();
  } else {
    awaits_hook_ = unsettled_ = true;
  }
  return thrown;
}

void cell::incarnate(promise<void> started, end_handler ended) noexcept {
  reason_ = {};
  extras_->started = std::move(started);
  extras_->ended = std::move(ended);
  open_to_children();
  instantiate([](void* recipe,
                 context& self) { return static_cast<actor_recipe*>(recipe)->construct(self); },
              &*extras_->recipe);
}

void cell::park(exit_reason reason) noexcept {
  if (phase_ == phase::dormant) {
    phase_ = phase::parked;
    reason_ = std::move(reason);
    refuse_backlog(); // Now, so that a drain that was cut short cannot stop the next instance.
    announce_end();
  }
}

void cell::unpark() noexcept {
  if (phase_ == phase::parked) {
    phase_ = phase::dormant;
    const std::scoped_lock lock{mtx_};
    ended_.store(false, std::memory_order_relaxed);
  }
}

void cell::stop(exit_reason reason, stop_mode mode) noexcept {
  request_stop(std::move(reason), mode, false);
}

void cell::stop_for_good(exit_reason reason, stop_mode mode) noexcept {
  request_stop(std::move(reason), mode, true);
}

void cell::request_stop(exit_reason reason, stop_mode mode, bool for_good) noexcept {
  asked_to_stop_.store(true, std::memory_order_relaxed);
  signal([reason = std::move(reason), mode, for_good](cell& self) mutable {
    self.for_good_ = self.for_good_ || for_good;
    if (mode != stop_mode::drain || (for_good && !self.has_instance())) {
      self.begin_stop(std::move(reason), mode);
      return;
    }
    self.queue_in_order(make_action<lane::notice>(
        [&self, reason = std::move(reason)] { self.begin_stop(reason, stop_mode::drain); }));
  });
  urgent_.store(true, std::memory_order_release);
}

void cell::begin_stop(exit_reason reason, stop_mode mode) noexcept {
  if (!for_good_ && (phase_ == phase::dormant || phase_ == phase::parked)) {
    return; // Its supervisor has it.
  }
  // The first reason stands, unless the actor fails on its way out.
  if (phase_ != phase::parked
      && (stop_ == stop_mode::none || (mode == stop_mode::crash && !reason_.failed()))) {
    reason_ = std::move(reason);
  }
  if (parent_ == nullptr) {
    home().want_shutdown(reason_);
  }
  asked_to_stop_.store(true, std::memory_order_relaxed);
  stop_ = std::max(stop_, mode);
  unsettled_ = true;
}

void cell::crashed(error cause, letter* message) noexcept {
  const std::string_view handling = message != nullptr ? message->type->name : std::string_view{};
  if (message != nullptr && message->reply) {
    message->reply.release()->fail(
        {errc::crashed, fmt::format("{} crashed handling {}: {}", path(), handling, cause.what()),
         cause});
  }
  if (phase_ == phase::running && supervised() && extras_->recipe->resumes(cause)) {
    home().report(crash{path(), handling, std::move(cause), directive::resume, type_->name});
    return;
  }
  if (!supervised() && parent_ != nullptr) {
    home().report(crash{path(), handling, cause, directive::stop, type_->name});
  }
  begin_stop({std::move(cause), handling}, stop_mode::crash);
}

void cell::settle() noexcept {
  while (phase_ != phase::dead && std::exchange(unsettled_, false)) {
    if (extras_) {
      extras_->tasks.sweep();
    }
    if (stop_ != stop_mode::none) {
      continue_stopping();
    } else if (std::exchange(awaits_hook_, false)) {
      call_hook(type_->on_start);
    } else if (phase_ == phase::starting && handlers_ == 0) {
      finish_starting();
    }
  }
}

void cell::call_hook(actor_type::hook hook) noexcept {
  unsettled_ = true;
  task<> rest;
  if (auto thrown = guarded([&] { rest = hook(object_); })) {
    crashed(std::move(*thrown), nullptr);
  } else if (rest) {
    extras().tasks.handle(std::move(rest), nullptr);
  }
}

void cell::finish_starting() noexcept {
  phase_ = phase::running;
  if (extras_) {
    extras_->started.set();
  }
}

void cell::continue_stopping() noexcept {
  const bool orderly = stop_ < stop_mode::crash;
  const bool handlers_may_finish =
      phase_ == phase::stopping ? orderly : phase_ == phase::running && stop_ == stop_mode::drain;
  if (handlers_ > 0 && handlers_may_finish) {
    return;
  }
  if (has_instance()) {
    if (extras_) {
      extras_->tasks.cancel_all();
    }
    if (phase_ == phase::running && orderly && type_->on_stop != nullptr) {
      phase_ = phase::stopping;
      call_hook(type_->on_stop);
      return;
    }
    phase_ = phase::reaping;
  }
  if (phase_ == phase::reaping) {
    if (!stop_children()) {
      return;
    }
    end_instance();
  }
  if (for_good_ || !supervised()) {
    die();
  }
}

// The children have gone, so nothing can still be using the object.
void cell::end_instance() noexcept {
  if (object_ != nullptr) {
    type_->destroy(std::exchange(object_, nullptr));
  }
  phase_ = phase::dormant;
  stop_ = stop_mode::none;
  awaits_hook_ = false;
  asked_to_stop_.store(for_good_ || !supervised(), std::memory_order_relaxed);
  if (extras_) {
    unstash_all();
    extras_->minds_idleness = false;
    extras_->started = {};
    if (const end_handler ended = std::exchange(extras_->ended, nullptr)) {
      ended(reason_);
    }
  }
}

void cell::die() noexcept {
  const bool announced = std::exchange(phase_, phase::dead) == phase::parked;
  give_up_name();
  if (lossy_) {
    lossy_->close();
  }
  sort(inbox_.close());
  refuse_backlog();
  while (signals_.pop()) {
  }
  if (extras_) {
    extras_->timers.close();
    extras_->recipe.reset(); // Its arguments may hold refs that lead back here.
  }
  notify_native_observers();
  hold_home_if_shared();
  if (!announced) {
    announce_end();
  }
  leave_parent();
}

void cell::watch(promise<exit_reason> stopped) noexcept {
  std::unique_lock lock{mtx_};
  if (!alive()) {
    exit_reason reason = reason_;
    lock.unlock();
    stopped.set(std::move(reason));
    return;
  }
  add_waiter(observed().watchers, std::move(stopped));
}

void cell::announce_end() noexcept {
  std::vector<promise<exit_reason>> watchers;
  {
    const std::scoped_lock lock{mtx_};
    ended_.store(true, std::memory_order_relaxed);
    if (observers_) {
      watchers.swap(observers_->watchers);
    }
  }
  for (auto& watcher : watchers) {
    watcher.set(reason_);
  }
}

cell::observers& cell::observed() {
  if (!observers_) {
    observers_ = std::make_unique<observers>();
  }
  return *observers_;
}

} // namespace weir::detail
