#pragma once

#include "weir/actors/time.hpp"

#include <thread>

namespace weir::detail {

/// Passes the time between two looks for work. It offers the core to other threads, since one of
/// them may be about to bring that work. On a crowded machine an offer is taken for milliseconds,
/// so after two such in close succession it keeps the core for a while.
class spin_waiter {
public:
  void wait_a_moment() noexcept {
    const time_point before = std::chrono::steady_clock::now();
    if (before < crowded_until_) {
      pause();
      return;
    }
    std::this_thread::yield();
    if (const time_point after = std::chrono::steady_clock::now(); after - before > long_absence) {
      crowded_until_ = before - last_absence_ < succession ? after + crowded_for : crowded_until_;
      last_absence_ = after;
    }
  }

private:
  static constexpr std::chrono::microseconds long_absence{500};
  static constexpr std::chrono::milliseconds succession{20};
  static constexpr std::chrono::milliseconds crowded_for{500};

  static void pause() noexcept {
    for (int each = 0; each < 16; ++each) {
#if defined(__x86_64__)
      __builtin_ia32_pause();
#elif defined(__aarch64__)
      asm volatile("yield");
#endif
    }
  }

  time_point last_absence_{};
  time_point crowded_until_{};
};

} // namespace weir::detail
