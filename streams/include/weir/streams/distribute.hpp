#pragma once

#include "weir/streams/detail/distributing.hpp"

namespace weir {

/// Spreads elements over `set` as each worker has demand, and emits each element's result exactly
/// once, in the elements' order. When a worker's flow fails or ends, its unfinished elements go to
/// the others, so an element may be worked on more than once. One that keeps losing workers fails
/// the stream with `errc::crashed`, after the results of those before it.
///
/// It holds up to 2,048 elements or about 4 MiB for each worker. Cancelling stops every worker.
template <std::copy_constructible In, class Out>
auto distribute(workers<In, Out> set, distribute_options options = {}) {
  detail::check(options);
  return stage_operation([set = std::move(set), options = std::move(options)]<class Upstream>(
                             Upstream upstream, run_scope& scope) {
    static_assert(std::same_as<element_of<Upstream>, In>,
                  "weir: these workers do not take this stream's elements.");
    return detail::distributing<Upstream, Out>{std::move(upstream), set, options, scope};
  });
}

} // namespace weir
