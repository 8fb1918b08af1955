#pragma once

#include "weir/actors/backoff.hpp"
#include "weir/actors/error.hpp"

#include <functional>

namespace weir {

/// For retrying a call or a stream.
struct retry_options {
  /// The first counts as one. A stream counts those in a row, as `backoff.reset_after` defines a
  /// row.
  std::uint32_t attempts = 3;

  weir::backoff backoff{.first = std::chrono::milliseconds{100}};

  /// Which errors deserve another attempt; by default all. For a request that must not take effect
  /// twice, pass `&error::never_handled`.
  std::function<bool(const error&)> when{};

  [[nodiscard]] bool allows_more_than(std::uint64_t made) const noexcept {
    return attempts == unlimited || made < attempts;
  }
};

} // namespace weir
