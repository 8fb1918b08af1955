#pragma once

#include "weir/actors/time.hpp"

#include <algorithm>
#include <condition_variable>

namespace weir::detail {

/// Waits to be notified, or until `deadline`, or for an hour. Some builds of the standard library
/// convert a deadline to the system clock, where a distant one overflows into the past.
inline void wait_at_most(std::condition_variable& changed, std::unique_lock<std::mutex>& lock,
                         time_point deadline) {
  changed.wait_until(lock,
                     std::min(deadline, std::chrono::steady_clock::now() + std::chrono::hours{1}));
}

} // namespace weir::detail
