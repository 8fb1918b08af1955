#pragma once

#include <atomic>

namespace weir {

class context;

namespace detail {

/// The actor whose code this thread is running, if any.
inline thread_local constinit context* running_actor = nullptr;

/// Set by the engine when this thread's time slice ends. A hint, so it orders nothing.
inline thread_local constinit std::atomic<bool> slice_flag = false;

inline bool slice_over() noexcept {
  return slice_flag.load(std::memory_order_relaxed);
}

} // namespace detail
} // namespace weir
