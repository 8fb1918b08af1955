#pragma once

#include <cstddef>

namespace weir {

struct hot_options {
  /// How far a subscriber may fall behind: the same as Java's `Flow.defaultBufferSize`.
  std::size_t elements = 256;

  /// The same in bytes. It also bounds what is replayed. One element always fits.
  std::size_t bytes = std::size_t{1024} * 1024;

  /// How many of the latest elements a new subscriber gets first, even after the end.
  std::size_t replay = 0;
};

} // namespace weir
