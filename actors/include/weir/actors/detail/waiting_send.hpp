#pragma once

#include "weir/actors/detail/letter.hpp"

namespace weir::detail {

/// Passes a letter on, waiting for room if it must. An empty task means that it has gone. It does
/// not fail, since one that is refused is a dead letter already.
task<> pass_on(endpoint& target, owned<letter> message);

/// A message whose sender waits for room. Destroyed unadmitted, it fails that sender with
/// `errc::stopped`. `target` must outlive it.
class waiting_send {
public:
  waiting_send(const endpoint& target, owned<letter> message, promise<void> admitted) noexcept
      : target_{&target}, message_{std::move(message)}, admitted_{std::move(admitted)} {}
  waiting_send(waiting_send&&) noexcept = default;

  ~waiting_send() { refuse(errc::stopped); }

  void refuse(errc reason) noexcept {
    if (wanted()) {
      admitted_.fail(target_->refusal(*message_, reason));
      target_->bury(std::move(message_), reason);
    }
  }

  [[nodiscard]] bool wanted() const noexcept { return admitted_.wanted(); }

  /// Lets the sender go on, and gives the message. Null if the sender has cancelled.
  owned<letter> admit() noexcept { return admitted_.set() ? std::move(message_) : nullptr; }

private:
  const endpoint* target_;
  owned<letter> message_;
  promise<void> admitted_;
};

} // namespace weir::detail
