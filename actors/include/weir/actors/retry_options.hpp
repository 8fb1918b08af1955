#pragma once

#include "weir/actors/backoff.hpp"
#include "weir/actors/error.hpp"

#include <functional>

namespace weir {

/// For retrying a call or a stream.
struct retry_options {
  /// Further attempts after the first. A stream counts those in a row, as `backoff.reset_after`
  /// defines a row.
  std::uint64_t times = 3;

  weir::backoff backoff{.first = std::chrono::milliseconds{100}};

  /// Which errors deserve another attempt; by default all. For a request that must not take effect
  /// twice, pass `&error::never_handled`.
  std::function<bool(const error&)> when{};
};

} // namespace weir
