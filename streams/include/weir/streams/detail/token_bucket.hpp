#pragma once

#include "weir/actors/time.hpp"

#include <cstddef>
#include <optional>

namespace weir::detail {

/// The moments `start + n * period`.
struct time_grid {
  [[nodiscard]] time_point next_after(time_point moment) const noexcept {
    return later(moment, period - (moment - start) % period);
  }

  time_point start;
  duration period;
};

/// Gains `count` tokens each `period`, and holds up to `burst`. It starts full.
class token_bucket {
public:
  token_bucket(std::size_t count, duration period, std::optional<std::size_t> burst);

  /// Returns the whole tokens that it has at `moment`.
  std::size_t refill(time_point moment) noexcept;

  void spend() noexcept { tokens_ -= 1; }

  /// When it will have a token again.
  [[nodiscard]] time_point next_token() const noexcept;

private:
  std::chrono::duration<double, duration::period> interval_;
  double burst_;
  double tokens_;
  time_point refilled_ = never;
};

} // namespace weir::detail
