#pragma once

#include "weir/actors/detail/envelope.hpp"

#include <utility>

namespace weir::detail {

/// A first-in, first-out list for one thread, linked through the envelopes themselves. It is a
/// ring, so that one pointer reaches both ends.
class envelope_queue {
public:
  envelope_queue() = default;
  envelope_queue(const envelope_queue&) = delete;
  envelope_queue& operator=(const envelope_queue&) = delete;
  ~envelope_queue() {
    while (pop()) {
    }
  }

  [[nodiscard]] bool empty() const noexcept { return last_ == nullptr; }

  void push_front(owned<envelope> given) noexcept {
    envelope* first = given.release();
    if (last_ == nullptr) {
      last_ = first->next = first;
    } else {
      first->next = std::exchange(last_->next, first);
    }
  }

  void push(owned<envelope> given) noexcept {
    push_front(std::move(given));
    last_ = last_->next;
  }

  owned<envelope> pop() noexcept {
    if (last_ == nullptr) {
      return nullptr;
    }
    envelope* first = last_->next;
    if (first == last_) {
      last_ = nullptr;
    } else {
      last_->next = first->next;
    }
    return owned<envelope>{first};
  }

  /// Moves all of `other` behind this queue's envelopes.
  void append(envelope_queue& other) noexcept {
    if (other.last_ != nullptr) {
      if (last_ != nullptr) {
        std::swap(last_->next, other.last_->next);
      }
      last_ = std::exchange(other.last_, nullptr);
    }
  }

private:
  envelope* last_ = nullptr;
};

} // namespace weir::detail
