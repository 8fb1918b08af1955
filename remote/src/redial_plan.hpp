#pragma once

#include "weir/actors/backoff.hpp"
#include "weir/actors/error.hpp"

namespace weir::detail {

/// True of a broken connection, and of a node that is still starting.
inline bool worth_redialling(const error& why) noexcept {
  return why.code() == errc::connection_lost || why.code() == errc::unreachable;
}

/// When to dial again, and when to give up.
class redial_plan {
public:
  redial_plan(time_point now, duration patience) noexcept : gives_up_at_{later(now, patience)} {}

  /// The wait before the next attempt, if there is to be one. The last is made at the deadline.
  std::optional<duration> next(time_point now, std::uint64_t dice) noexcept {
    constexpr backoff policy{.first = std::chrono::milliseconds{10},
                             .longest = std::chrono::milliseconds{500}};
    if (now >= gives_up_at_) {
      return std::nullopt;
    }
    return std::min(policy.delay(++failures_, dice), gives_up_at_ - now);
  }

private:
  time_point gives_up_at_;
  std::uint64_t failures_ = 0;
};

} // namespace weir::detail
