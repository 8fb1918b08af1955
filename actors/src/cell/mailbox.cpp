#include "mailbox.hpp"

#include <fmt/core.h>

namespace weir::detail {

void cell::tell(owned<letter> message) noexcept {
  if (lossy_) [[unlikely]] {
    post_lossy(lossy_->push(std::move(message)));
  } else if (inbox_.claim()) {
    // The actor is this thread's for the moment, so the message needs no atomic operation.
    taken_ -= 1;
    in_order_.push(std::move(message));
    home().engine().post(*this);
  } else {
    pushed_.fetch_add(1, std::memory_order_relaxed);
    post(std::move(message));
  }
}

bool cell::try_tell(owned<letter>& message) noexcept {
  // Room goes first to those who wait for it, which also keeps one sender's sends in order.
  if (!alive() || senders_waiting_.load(std::memory_order_acquire) > 0) {
    return false;
  }
  if (lossy_) [[unlikely]] {
    auto pushed = lossy_->push(std::move(message), overflow::reject);
    message = as_letter(std::move(pushed.refused));
    if (!message) {
      post_lossy(std::move(pushed));
    }
    return !message;
  }
  if (!reserve_room()) {
    return false;
  }
  post(std::move(message));
  return true;
}

// Never counts a message that will not come. The actor could see that count, leave a sender
// waiting, and go idle with nothing to wake it.
bool cell::reserve_room() noexcept {
  std::uint32_t ahead = pushed_.load(std::memory_order_relaxed);
  do {
    // Signed, because the actor may have taken later messages between the two reads.
    if (std::int64_t{static_cast<std::int32_t>(ahead - taken_)} >= capacity_) {
      return false;
    }
  } while (!pushed_.compare_exchange_weak(ahead, ahead + 1, std::memory_order_relaxed));
  return true;
}

void cell::tell_when_room(owned<letter> message, promise<void> admitted) noexcept {
  senders_waiting_.fetch_add(1, std::memory_order_relaxed);
  signal([waiting = waiting_send{*this, std::move(message), std::move(admitted)}](
             cell& self) mutable { self.extras().waiting_sends.push_back(std::move(waiting)); });
}

std::size_t cell::queued() const noexcept {
  const std::uint32_t pushed = pushed_.load(std::memory_order_relaxed);
  const auto waiting = static_cast<std::int32_t>(pushed - taken_);
  return static_cast<std::size_t>(std::max(waiting, 0)) + (lossy_ ? lossy_->size() : 0);
}

std::size_t cell::backlog() const noexcept {
  return queued() + senders_waiting_.load(std::memory_order_relaxed);
}

std::size_t cell::load() const noexcept {
  return backlog() + std::max<std::size_t>(handlers_, inbox_.idle() ? 0 : 1);
}

void cell::deliver(owned<envelope> sealed) noexcept {
  if (lossy_ && sealed->type->travels == lane::notice) [[unlikely]] {
    post_lossy(lossy_->push(std::move(sealed)));
  } else {
    post(std::move(sealed));
  }
}

void cell::post(owned<envelope> sealed) noexcept {
  envelope* const raw = sealed.release();
  for (;;) {
    const inbox::state found = inbox_.push(raw);
    if (found == inbox::state::pushed) {
      return;
    }
    if (found == inbox::state::closed) {
      refuse(owned<envelope>{raw}, errc::stopped);
      return;
    }
    if (inbox_.claim()) {
      (raw->type->travels == lane::signal ? signals_ : in_order_).push(owned<envelope>{raw});
      home().engine().post(*this);
      return;
    }
  }
}

void cell::post_lossy(lossy_queue::outcome pushed) noexcept {
  if (pushed.refused) {
    refuse(std::move(pushed.refused), pushed.closed ? errc::stopped : errc::mailbox_full);
  } else if (pushed.was_empty) {
    signal([](cell& /*woken*/) {});
  }
}

void cell::refuse(owned<envelope> sealed, errc reason) noexcept {
  if (sealed->type->travels == lane::message) {
    bury(as_letter(std::move(sealed)), reason);
  }
}

// For the actor itself: behind everything that it has collected.
void cell::queue_in_order(owned<envelope> sealed) noexcept {
  if (lossy_) {
    static_cast<void>(lossy_->push(std::move(sealed), overflow::keep));
    return;
  }
  if (sealed->type->travels == lane::message) {
    taken_ -= 1;
  }
  in_order_.push(std::move(sealed));
}

void cell::sort(envelope* newest_first) noexcept {
  envelope_queue signals;
  envelope_queue in_order;
  while (newest_first != nullptr) {
    owned<envelope> each{std::exchange(newest_first, newest_first->next)};
    (each->type->travels == lane::signal ? signals : in_order).push_front(std::move(each));
  }
  signals_.append(signals);
  in_order_.append(in_order);
}

// Returns true if any stopped waiting.
bool cell::admit_waiting_sends() noexcept {
  auto& waiting = extras_->waiting_sends;
  const std::size_t before = waiting.size();
  while (!waiting.empty() && (queued() < capacity_ || !waiting.front().wanted())) {
    if (lossy_) {
      lossy_->admit(waiting.front());
    } else if (owned<letter> message = waiting.front().admit()) {
      queue_in_order(std::move(message));
    }
    waiting.pop_front();
    senders_waiting_.fetch_sub(1, std::memory_order_release);
  }
  return waiting.size() < before;
}

void cell::refuse_backlog() noexcept {
  while (owned<envelope> sealed = next_in_order()) {
    refuse(std::move(sealed), errc::stopped);
  }
  if (extras_) {
    senders_waiting_.fetch_sub(static_cast<std::uint32_t>(extras_->waiting_sends.size()),
                               std::memory_order_release);
    extras_->waiting_sends.clear();
  }
}

std::vector<owned<letter>> cell::take_backlog() {
  std::vector<owned<letter>> messages;
  while (owned<envelope> sealed = next_in_order()) {
    if (sealed->type->travels == lane::message) {
      messages.push_back(as_letter(std::move(sealed)));
    }
  }
  return messages;
}

void cell::stash_current(owned<letter> message) {
  letter* current = letter_in_hand();
  if (current == nullptr || current->type != message->type) {
    throw error{errc::invalid_argument,
                fmt::format("only the message being handled can be stashed, and that is not a {}",
                            message->type->name)};
  }
  if (extras().stashed == stash_limit) {
    throw error{errc::limit_exceeded,
                fmt::format("the stash is at its limit of {} messages", stash_limit)};
  }
  if (!message->reply) {
    message->reply = std::move(current->reply);
  }
  inherit_caller(*message);
  extras_->stash.push(std::move(message));
  ++extras_->stashed;
}

void cell::unstash_all() noexcept {
  if (extras_) {
    taken_ -= std::exchange(extras_->stashed, 0);
    extras_->stash.append(in_order_);
    in_order_.append(extras_->stash);
  }
}

} // namespace weir::detail
