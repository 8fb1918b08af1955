#pragma once

#include "weir/streams/pipeline.hpp"

namespace weir::detail {

/// The stage for a step that emits at most one element for each that it takes. `step(element,
/// emit)` returns what `emit` did, or true if it did not call it.
template <class Out, class Upstream, class Step>
class stepping {
public:
  using value_type = Out;

  stepping(Upstream upstream, Step step) : upstream_{std::move(upstream)}, step_{std::move(step)} {}

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    return upstream_.pull(demand, [&](element_of<Upstream>&& element) -> bool {
      return step_(std::move(element), emit);
    });
  }

private:
  Upstream upstream_;
  [[no_unique_address]] Step step_;
};

template <class Out, class Upstream, class Step>
auto stepped(Upstream upstream, Step step) {
  return stepping<Out, Upstream, Step>{std::move(upstream), std::move(step)};
}

} // namespace weir::detail
