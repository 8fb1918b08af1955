#include "weir/actors/future.hpp"

#include "cell/cell.hpp"

#include "weir/actors/this_actor.hpp"

#include <fmt/core.h>

namespace weir::detail {

void throw_already_taken() {
  throw error{errc::invalid_argument, "this future's result has been taken already"};
}

void abandon_state::operator()(future_state* state) const noexcept {
  state->abandon();
}

void break_promise::operator()(future_state* state) const noexcept {
  if (std::uncaught_exceptions() > 0) {
    state->fail({errc::crashed, "the holder of the promise threw before it answered"});
  } else {
    state->fail({errc::broken_promise, "the promise was dropped without an answer"});
  }
}

bool future_state::publish() noexcept {
  switch (status_.exchange(status::ready, std::memory_order_acq_rel)) {
  case status::abandoned:
    discard_unwanted();
    return false;
  case status::listened_for:
    if (by_mailbox_) {
      wake_actor();
    } else {
      listener_->ready();
    }
    return true;
  default:
    return true;
  }
}

void future_state::wake_actor() noexcept {
  auto& waiter = static_cast<cell&>(*anchor);
  // Once woken it may end its system, while this thread is still inside that system's engine.
  const bool outsider = running_actor == nullptr || &cell::running().home() != &waiter.home();
  const endpoint_ptr keep_system{outsider ? &waiter : nullptr};
  waiter.deliver(owned<envelope>{this});
}

void future_state::fail(error reason) noexcept {
  failure = std::move(reason);
  publish();
}

void future_state::expect_reply(endpoint& target, const envelope_type& question,
                                duration timeout) noexcept {
  asked_by_thread_ = running_actor == nullptr;
  anchor = endpoint_ptr{asked_by_thread_ ? &target : &cell::running()};
  question_ = &question;
  asked_at_ = anchor->engine().now();
  deadline = asker_deadline = later(asked_at_, timeout);
}

bool future_state::listen_in_actor(future_listener& listener) {
  if (endpoint& waiter = endpoint_of(this_actor()); anchor.get() != &waiter) {
    anchor = endpoint_ptr{&waiter};
    asked_by_thread_ = false;
  }
  by_mailbox_ = true;
  return listen_anywhere(listener);
}

bool future_state::listen_anywhere(future_listener& listener) noexcept {
  listener_ = &listener;
  status expected = status::pending;
  if (status_.compare_exchange_strong(expected, status::listened_for, std::memory_order_acq_rel)) {
    return true;
  }
  listener_ = nullptr;
  return false;
}

std::optional<error> future_state::block(future_share& share) {
  if (running_actor != nullptr) {
    throw error{errc::would_block, "an actor may not hold its thread to wait: use co_await"};
  }
  struct thread_waiter final : future_listener, gate {
    void ready() noexcept override { open(); }
  } waiter;
  if (!share || !share->listen_anywhere(waiter)) {
    return std::nullopt;
  }
  const trace_activation none; // A simulated engine runs its actors on the thread that waits.
  const endpoint_ptr anchor = share->anchor;
  const time_point give_up = share->deadline;
  if (!(anchor ? anchor->engine().wait(waiter, give_up) : waiter.wait_until(give_up))) {
    error too_late = share->timed_out();
    status expected = status::listened_for;
    if (share->status_.compare_exchange_strong(expected, status::abandoned,
                                               std::memory_order_acq_rel)) {
      static_cast<void>(
          share.release()); // NOLINT(bugprone-unused-return-value): the promise's now.
      return too_late;
    }
    waiter.wait_until(never); // The promise is opening the gate at this moment.
  }
  return std::nullopt;
}

void future_state::abandon() noexcept {
  if (by_mailbox_ && listener_ != nullptr) {
    // If the result is in the actor's mailbox already, `open` frees it.
    listener_ = nullptr;
    status_.exchange(status::abandoned, std::memory_order_acq_rel);
  } else if (ready()
             || status_.exchange(status::abandoned, std::memory_order_acq_rel) == status::ready) {
    type->destroy(this);
  }
}

error future_state::timed_out() const {
  if (deadline == never) {
    return {errc::stuck, "this wait can never end: every actor is idle and no timer is set"};
  }
  return {errc::timeout, question_ == nullptr
                             ? "no result came before the deadline"
                             : fmt::format("no reply to {} within {}", question_->name,
                                           weir::to_string(deadline - asked_at_))};
}

void future_state::open(envelope* sealed) noexcept {
  auto& state = static_cast<future_state&>(*sealed);
  if (future_listener* listener = std::exchange(state.listener_, nullptr)) {
    listener->ready();
  } else {
    state.discard_unwanted();
  }
}

void future_state::discard_unwanted() noexcept {
  if (question_ != nullptr && !failure) {
    anchor->home().report(dead_letter{asked_by_thread_ ? "a thread" : anchor->path(),
                                      question_->name, errc::timeout});
  }
  type->destroy(this);
}

bool future_awaiter::await_suspend(std::coroutine_handle<> waiter) {
  waiter_.hold(waiter);
  if (!state_ || state_->ready()) {
    start_after_others();
    return true;
  }
  listening_ = state_->listen_in_actor(*this);
  if (listening_) {
    start(state_->deadline);
  }
  return listening_;
}

void future_awaiter::ready() noexcept {
  cancel();
  waiter_.resume();
}

void future_awaiter::expired() noexcept {
  if (listening_) {
    if (state_->ready()) {
      return; // The reply is in the mailbox.
    }
    too_late_ = state_->timed_out();
    state_.reset();
  }
  waiter_.resume();
}

} // namespace weir::detail
