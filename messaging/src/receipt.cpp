#include "weir/messaging/receipt.hpp"

namespace weir::messaging {
namespace detail {

const error& unanswered() noexcept {
  static const error reason{errc::interrupted, "the message was handled without acknowledgement"};
  return reason;
}

error dropped_unanswered() {
  return {errc::broken_promise, "the message was dropped with neither ack nor nack"};
}

void delivery::release(mark how, const error* reason) noexcept {
  const std::uint8_t before = marks_.fetch_or(how, std::memory_order_relaxed);
  if (how == refused && (before & refused) == 0) {
    reason_ = std::make_unique<error>(*reason);
  }
  release();
}

void delivery::settle_failed() noexcept {
  if (reason_) {
    settled(reason_.get());
  } else if ((marks_.load(std::memory_order_relaxed) & dropped) != 0) {
    const error reason = dropped_unanswered();
    settled(&reason);
  } else {
    settled(&unanswered());
  }
}

} // namespace detail

receipt receipt::joining(std::vector<receipt> parts) {
  return calling([parts = std::move(parts)](const error* failure) mutable {
    for (receipt& each : parts) {
      each.pass_on(failure);
    }
  });
}

receipt receipt::joining(receipt first, receipt second) {
  if (!first || !second) {
    return first ? std::move(first) : std::move(second);
  }
  return calling([one = std::move(first), other = std::move(second)](const error* failure) mutable {
    one.pass_on(failure);
    other.pass_on(failure);
  });
}

void receipt::pass_on(const error* failure) noexcept {
  if (failure == nullptr) {
    ack();
  } else if (failure == &detail::unanswered()) {
    leave();
  } else {
    nack(*failure);
  }
}

} // namespace weir::messaging
