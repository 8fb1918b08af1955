#pragma once

#include "weir/actors/backoff.hpp"
#include "weir/actors/error.hpp"

#include <functional>

namespace weir {

struct distribute_options {
  /// The stream fails once one element has had this many workers to itself and lost them all.
  /// Enough that bad luck will not do it.
  std::uint32_t attempts = 5;

  /// When a lost worker's flow is run again, if it is still in the set.
  weir::backoff backoff{.first = std::chrono::milliseconds{10},
                        .longest = std::chrono::seconds{1},
                        .reset_after = duration::zero()};

  /// The stream fails once elements have waited this long with no worker taking any.
  duration patience = std::chrono::seconds{30};

  /// A worker that has elements and gives no result for this long is lost. Set it above the time
  /// that the slowest element takes.
  duration result_timeout = std::chrono::minutes{5};

  /// Told of each loss, inside the actor that runs the stream.
  std::function<void(const std::string& worker, const error& cause)> on_loss{};
};

} // namespace weir
