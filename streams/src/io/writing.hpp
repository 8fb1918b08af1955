#pragma once

#include "weir/streams/source.hpp"

#include <string>

namespace weir::detail {

/// Where a sink of bytes puts them. One call is under way at a time.
class byte_writer {
public:
  virtual ~byte_writer() = default;

  /// The first call has no bytes, so that a destination that cannot be opened fails at once.
  virtual task<> write(std::string bytes) = 0;
  virtual task<> finish() = 0;

  /// In place of `finish`, when the stream has failed.
  virtual void abandon(const error& /*cause*/) {}
};

/// The sink that gives each run's bytes to a new writer, and counts them. Pieces that come during
/// a write are gathered for the next.
sink<std::string, std::uint64_t> write_with(std::function<std::unique_ptr<byte_writer>()> make);

} // namespace weir::detail
