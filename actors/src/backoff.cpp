#include "weir/actors/backoff.hpp"

#include <algorithm>
#include <cmath>

namespace weir {

duration backoff::delay(std::uint64_t failures, std::uint64_t dice) const noexcept {
  const duration cap = std::max(first, longest);
  duration full = first;
  for (; failures > 1 && full > duration::zero() && full < cap; --failures) {
    full = full > cap / 2 ? cap : 2 * full;
  }
  const double cut =
      std::clamp(jitter, 0.0, 1.0) * std::ldexp(static_cast<double>(dice >> 32U), -32);
  return full - std::chrono::duration_cast<duration>(full * cut);
}

} // namespace weir
