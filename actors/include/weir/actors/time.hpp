#pragma once

#include "weir/actors/detail/compiler.hpp"

#include <chrono>
#include <string>

namespace weir {

using duration = std::chrono::steady_clock::duration;

/// A moment on a system's clock, which is virtual under the test kit. Read it with `weir::now()`.
using time_point = std::chrono::steady_clock::time_point;

inline constexpr duration forever = duration::max();
inline constexpr time_point never = time_point::max();

/// `start + delay`, without overflow: `forever` after any moment is `never`.
constexpr time_point later(time_point start, duration delay) noexcept {
  return delay >= never - start ? never : start + delay;
}

/// The duration in the unit that suits it, as in `200ms` or `1.5s`.
std::string to_string(duration length);

} // namespace weir
