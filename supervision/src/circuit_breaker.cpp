#include "weir/supervision/circuit_breaker.hpp"

#include <mutex>

namespace weir {

struct circuit_breaker::shared {
  [[nodiscard]] circuit state(time_point at) const noexcept {
    if (openings == 0) {
      return circuit::closed;
    }
    return at < open_until ? circuit::open : circuit::half_open;
  }

  breaker_options options;
  std::mutex mutex;
  std::uint32_t failures = 0;
  std::uint64_t openings = 0; // In a row.
  time_point open_until;
  bool trial_running = false;

  // Rises at each opening, so that a slow call from before it has no say.
  std::uint64_t era = 0;
};

circuit_breaker::circuit_breaker(breaker_options options) : shared_{std::make_shared<shared>()} {
  shared_->options = options;
}

circuit circuit_breaker::state() const {
  const std::scoped_lock lock{shared_->mutex};
  return shared_->state(now());
}

circuit_breaker::permit::permit(shared& circuit) : circuit_{circuit} {
  const std::scoped_lock lock{circuit_.mutex};
  const auto state = circuit_.state(now());
  if (state == circuit::open || circuit_.trial_running) {
    throw error{errc::circuit_open, "the circuit is open because recent calls failed"};
  }
  era_ = circuit_.era;
  trial_ = circuit_.trial_running = state == circuit::half_open;
}

circuit_breaker::permit::~permit() {
  if (trial_) {
    const std::scoped_lock lock{circuit_.mutex};
    circuit_.trial_running = false;
  }
}

duration circuit_breaker::permit::time_limit() const noexcept {
  return circuit_.options.call_timeout;
}

void circuit_breaker::permit::settle(bool succeeded) {
  const std::scoped_lock lock{circuit_.mutex};
  const bool was_trial = std::exchange(trial_, false);
  if (was_trial) {
    circuit_.trial_running = false;
  }
  if (era_ != circuit_.era) {
    return;
  }
  if (succeeded) {
    circuit_.failures = 0;
    circuit_.openings = 0;
  } else if (was_trial || ++circuit_.failures >= circuit_.options.failures) {
    ++circuit_.era;
    circuit_.open_until =
        later(now(), circuit_.options.open_for.delay(++circuit_.openings, random()));
  }
}

} // namespace weir
