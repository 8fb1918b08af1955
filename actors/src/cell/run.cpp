#include "mailbox.hpp"

namespace weir::detail {
namespace {

/// Messages in one turn, if the time slice does not end it sooner.
constexpr int burst = 256;

/// The letter whose handler this thread has called and not yet returned from.
thread_local constinit letter* being_dispatched = nullptr;

void open(owned<envelope> sealed) noexcept {
  const auto opener = sealed->type->open;
  opener(sealed.release());
}

void show_chore(beacon::tally* shown) noexcept {
  if (shown != nullptr) {
    shown->do_chore();
  }
}

task<> within_span(open_span given, task<> rest) {
  const open_span work = std::move(given);
  try {
    co_await task<>{std::move(rest)};
  } catch (...) {
    fail_span(cell::running(), error::from(std::current_exception()));
    throw;
  }
}

} // namespace

bool cell::run() noexcept {
  beacon* const lit = home().beacons().lit();
  if (lit == nullptr) {
    return take_turn(nullptr);
  }
  beacon::tally& shown = lit->begin_turn(*this, *type_);
  const bool unfinished = take_turn(&shown);
  shown.end_turn();
  return unfinished;
}

// Inlined, with `step`, so that the copy for an unobserved system has no trace of the beacon.
[[gnu::always_inline]] inline bool cell::take_turn(beacon::tally* shown) noexcept {
  {
    const activation active{*this};
    collect();
    int budget = burst;
    for (;;) {
      if (unsettled_) [[unlikely]] {
        show_chore(shown);
        settle();
      }
      if (phase_ == phase::dead) [[unlikely]] {
        break;
      }
      if (budget > 0 && step(budget, shown)) [[likely]] {
        continue;
      }
      if (extras_ && end_turn(shown)) [[unlikely]] {
        if (phase_ == phase::dead) {
          break;
        }
        return true;
      }
      if (budget <= 0) {
        return true;
      }
      if (inbox_.try_idle()) {
        return false;
      }
    }
  }
  release();
  return false;
}

// Does the next thing there is to do, or returns false. Signals that have been collected cost
// no budget: if they did, a steady flow of them would keep every message waiting.
[[gnu::always_inline]] inline bool cell::step(int& budget, beacon::tally* shown) noexcept {
  if (urgent_.load(std::memory_order_relaxed) && urgent_.exchange(false, std::memory_order_acquire))
      [[unlikely]] {
    collect();
  }
  if (!signals_.empty()) {
    show_chore(shown);
    open(signals_.pop());
    return true;
  }
  const bool takes_messages =
      phase_ == phase::running && stop_ == stop_mode::none && handlers_ < type_->concurrency;
  owned<envelope> next = takes_messages ? next_in_order() : nullptr;
  if (next && next->type->travels == lane::message) [[likely]] {
    if (shown != nullptr) {
      shown->take(*next->type);
    }
    handle(as_letter(std::move(next)));
  } else if (next) {
    show_chore(shown);
    open(std::move(next));
  } else if (!collect()) {
    if (phase_ == phase::parked) [[unlikely]] {
      refuse_backlog();
    }
    return false;
  }
  budget = slice_over() ? 0 : budget - 1;
  return true;
}

// Lets waiting senders in, and expires timers. Returns true if that may have left more to do.
bool cell::end_turn(beacon::tally* shown) noexcept {
  const bool admitted = !extras_->waiting_sends.empty() && admit_waiting_sends();
  if (!extras_->timers.ripe()) {
    return admitted;
  }
  show_chore(shown);
  extras_->timers.expire(burst, [this] {
    if (unsettled_) {
      settle();
    }
    return phase_ != phase::dead;
  });
  return true;
}

[[gnu::always_inline]] inline void cell::handle(owned<letter> message) noexcept {
  being_dispatched = message.get();
  if (message->type.traced()) [[unlikely]] {
    handle_traced(std::move(message));
  } else if (task<> rest = type_->dispatch(object_, *message)) {
    extras().tasks.handle(std::move(rest), std::move(message));
  }
  being_dispatched = nullptr;
  if (extras_ && extras_->minds_idleness) [[unlikely]] {
    extras_->last_message = home().engine().now();
  }
}

[[gnu::noinline]] void cell::handle_traced(owned<letter> message) noexcept {
  open_span work{*this, *message};
  const trace_activation active{work.trace()};
  if (task<> rest = type_->dispatch(object_, *message)) {
    extras().tasks.handle(within_span(std::move(work), std::move(rest)), std::move(message));
  }
}

void handler_threw(error cause, letter& message) noexcept {
  fail_span(cell::running(), cause);
  cell::running().crashed(std::move(cause), &message);
}

letter* cell::letter_in_hand() const noexcept {
  if (phase_ != phase::running) {
    return nullptr;
  }
  // With one handler at a time, there is no doubt whose it is even after an await.
  return being_dispatched == nullptr && type_->concurrency == 1 && handlers_ == 1
             ? extras_->tasks.newest_letter()
             : being_dispatched;
}

const std::string* caller_in_hand() noexcept {
  letter* current = running_actor != nullptr ? cell::running().letter_in_hand() : nullptr;
  return current != nullptr && current->type->is_wire ? static_cast<wire_letter*>(current)->caller
                                                      : nullptr;
}

bool cell::is_busy_caller() const noexcept {
  return running_actor == this && type_->concurrency == 1;
}

cell_extras& cell::extras() {
  if (!extras_) {
    extras_ = std::make_unique<cell_extras>(*this);
  }
  return *extras_;
}

void cell::hand_over() noexcept {
  const bool has_work = unsettled_ || !in_order_.empty() || (extras_ && extras_->timers.ripe());
  if (has_work || !inbox_.try_idle()) {
    home().engine().post_newborn(*this);
  }
}

} // namespace weir::detail
