#pragma once

#include "weir/actors/time.hpp"

#include <cstdint>

namespace weir {

/// For a count of attempts or restarts that is to have no limit.
inline constexpr std::uint32_t unlimited = UINT32_MAX;

/// A delay that doubles with each failure in a row. The default is no delay.
struct backoff {
  duration first{};
  duration longest = std::chrono::seconds{30};

  /// Each delay is shortened by up to this fraction, so that those who failed together do not
  /// come back together.
  double jitter = 0.2;

  /// An attempt that lasts this long ends the run of failures.
  duration reset_after = std::chrono::minutes{1};

  /// The delay after `failures` in a row (1 or more). `dice` is any random number.
  [[nodiscard]] duration delay(std::uint64_t failures, std::uint64_t dice) const noexcept;
};

namespace detail {

/// Counts failures in a row, as a `backoff` defines them.
class failure_streak {
public:
  void started(time_point now) noexcept { started_ = now; }

  /// Returns the length of the streak with this failure.
  std::uint64_t failed(time_point now, const backoff& policy) noexcept {
    length_ = started_ != never && now - started_ >= policy.reset_after ? 1 : length_ + 1;
    started_ = never;
    return length_;
  }

private:
  time_point started_ = never;
  std::uint64_t length_ = 0;
};

} // namespace detail
} // namespace weir
