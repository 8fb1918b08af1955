#pragma once

#include "weir/actors/detail/pooled.hpp"
#include "weir/actors/error.hpp"

#include <atomic>
#include <memory>
#include <utility>
#include <vector>

namespace weir::messaging {
namespace detail {

/// The failure that a delivery is settled with under `acknowledge::never`, known by its address.
const error& unanswered() noexcept;

/// The failure of a message that was destroyed without an answer.
error dropped_unanswered();

/// One message as its source knows it. It settles, and frees itself, with its last share.
class delivery : public weir::detail::pooled {
public:
  /// In rising order of weight.
  enum mark : std::uint8_t { left_unanswered = 1, dropped = 2, refused = 4 };

  delivery() = default;
  delivery(const delivery&) = delete;
  delivery& operator=(const delivery&) = delete;
  virtual ~delivery() = default;

  void add_share() noexcept { shares_.fetch_add(1, std::memory_order_relaxed); }

  void release() noexcept {
    if (shares_.load(std::memory_order_acquire) == 1
        || shares_.fetch_sub(1, std::memory_order_acq_rel) == 1) {
      marks_.load(std::memory_order_relaxed) == 0 ? settled(nullptr) : settle_failed();
      delete this;
    }
  }

  void release(mark how, const error* reason = nullptr) noexcept;

private:
  /// `failure` is null for an acknowledgement.
  virtual void settled(const error* failure) noexcept = 0;
  void settle_failed() noexcept;

  // Each release of a share pairs with the acquire of the last, which reads the two below.
  std::atomic<std::uint32_t> shares_ = 1;
  std::atomic<std::uint8_t> marks_ = 0;
  std::unique_ptr<error> reason_;
};

} // namespace detail

/// A share in the duty to answer a message's source. The source hears once, when every share has
/// been answered: an acknowledgement if all were, and otherwise the first refusal. Destroying a
/// share unanswered refuses it with `errc::broken_promise`. Any thread may answer. An empty
/// receipt, such as one that has been answered, does nothing.
class receipt {
public:
  receipt() = default;
  explicit receipt(detail::delivery* first_share) noexcept : delivery_{first_share} {}
  receipt(receipt&& other) noexcept : delivery_{std::exchange(other.delivery_, nullptr)} {}
  receipt& operator=(receipt other) noexcept {
    std::swap(delivery_, other.delivery_);
    return *this;
  }
  ~receipt() { answer(detail::delivery::dropped); }

  /// Calls `settled(failure)`, with null for an acknowledgement, on the thread that answers last.
  /// It must neither block nor throw.
  template <std::invocable<const error*> Settled>
  static receipt calling(Settled settled) {
    struct calling_delivery final : detail::delivery {
      explicit calling_delivery(Settled&& given) : call{std::move(given)} {}
      void settled(const error* failure) noexcept override { call(failure); }
      Settled call;
    };
    return receipt{new calling_delivery{std::move(settled)}};
  }

  /// One receipt whose answer goes to all of `parts`.
  static receipt joining(std::vector<receipt> parts);
  static receipt joining(receipt first, receipt second);

  void ack() noexcept {
    if (delivery_ != nullptr) {
      std::exchange(delivery_, nullptr)->release();
    }
  }

  void nack(const error& reason) noexcept { answer(detail::delivery::refused, &reason); }

  /// Lets go without an answer: a broker neither forgets the message nor hurries to send it again.
  void leave() noexcept { answer(detail::delivery::left_unanswered); }

  /// Answers as another receipt was answered.
  void pass_on(const error* failure) noexcept;

  [[nodiscard]] receipt share() const noexcept {
    if (delivery_ != nullptr) {
      delivery_->add_share();
    }
    return receipt{delivery_};
  }

  explicit operator bool() const noexcept { return delivery_ != nullptr; }

private:
  void answer(detail::delivery::mark how, const error* reason = nullptr) noexcept {
    if (delivery_ != nullptr) {
      std::exchange(delivery_, nullptr)->release(how, reason);
    }
  }

  detail::delivery* delivery_ = nullptr;
};

} // namespace weir::messaging
