#pragma once

#include "runtime.hpp"
#include "stop_signals.hpp"

namespace weir::detail {

/// How long a killed actor gets to go before it counts as stuck. It is part of the deadline.
inline duration kill_grace(duration deadline) {
  return std::min<duration>(deadline / 2, std::chrono::seconds{1});
}

/// The signals are caught before `begin`, so that one that comes at once is not fatal.
void wait_for_shutdown(runtime& home, std::invocable auto begin) {
  const stop_signals signals{[&home](int signal) { home.want_shutdown({}, signal); }};
  begin();
  home.engine().wait(home.shutdown_wanted(), never);
}

} // namespace weir::detail
