#pragma once

#include <atomic>

namespace weir::detail {

/// The job of staying awake and polling while work keeps coming from outside. One idle worker at a
/// time holds it, whichever that is. It guards no data, and no wake-up depends on it.
class vigil {
public:
  /// A worker was woken so soon that it should have stayed awake.
  void call_for() noexcept { change(state::over, state::vacant); }

  [[nodiscard]] bool take() noexcept { return change(state::vacant, state::held); }

  /// The holder has found work.
  void pass_on() noexcept { state_.store(state::vacant, std::memory_order_relaxed); }

  /// The holder has waited in vain.
  void end() noexcept { state_.store(state::over, std::memory_order_relaxed); }

private:
  enum class state : unsigned char { over, vacant, held };

  bool change(state from, state to) noexcept {
    return state_.load(std::memory_order_relaxed) == from
           && state_.compare_exchange_strong(from, to, std::memory_order_relaxed);
  }

  alignas(64) std::atomic<state> state_ = state::over;
};

} // namespace weir::detail
