#pragma once

#include <cstddef>
#include <cstdint>

namespace weir::messaging {

/// When a function's message is acknowledged. One that takes a `message<T>` by value owns it, and
/// answers by hand.
enum class acknowledge : std::uint8_t {
  after,  ///< Once the function has returned and all its results have been acknowledged.
  before, ///< Before the call, so that a crash may lose it.
  never,  ///< Not at all. See `receipt::leave`.
};

struct handler_options {
  /// Calls of a coroutine that may be under way at once. They interleave in one actor. Messages
  /// with the same key are handled one at a time, in order.
  std::size_t concurrency = 1;

  acknowledge ack = acknowledge::after;
};

} // namespace weir::messaging
