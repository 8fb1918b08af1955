#pragma once

#include "cell.hpp"

// The mailbox's hot path, inline for the run loop. The rest is in mailbox.cpp.
namespace weir::detail {

inline bool cell::collect() noexcept {
  envelope* arrived = inbox_.take_all();
  if (arrived != nullptr) {
    sort(arrived);
  }
  return arrived != nullptr;
}

inline owned<envelope> cell::next_in_order() noexcept {
  owned<envelope> first = in_order_.pop();
  if (!first) {
    return lossy_ ? lossy_->pop() : nullptr;
  }
  if (first->type->travels == lane::message) {
    taken_ += 1;
  }
  return first;
}

inline owned<letter> as_letter(owned<envelope> message) noexcept {
  return owned<letter>{static_cast<letter*>(message.release())};
}

} // namespace weir::detail
