#pragma once

#include "weir/streams/pipeline.hpp"

#include <functional>

namespace weir::detail {

/// The stage for a step that emits at most one element for each that it takes. `step(element,
/// emit)` returns what `emit` did, or true if it did not call it.
template <class Out, class Upstream, class Step>
class stepping {
public:
  using value_type = Out;

  stepping(Upstream upstream, Step step) : upstream_{std::move(upstream)}, step_{std::move(step)} {}

  // Inlined, so that the loop upstream sees the state of the sink as local.
  template <class Emit>
  [[gnu::always_inline]] progress pull(std::size_t demand, Emit&& emit) {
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

/// `add` either returns the new total, or changes it in place and returns nothing.
template <class Total, class Add, class Element>
void add_to(Total& total, Add& add, Element&& element) {
  // An rvalue is tried first, since trying an lvalue on a generic lambda would compile a copy.
  if constexpr (requires { total = std::invoke(add, std::move(total), std::declval<Element>()); }) {
    total = std::invoke(add, std::move(total), std::forward<Element>(element));
  } else if constexpr (!std::invocable<Add&, Total&, Element>) {
    static_assert(std::invocable<Add&, Total&, Element>,
                  "weir: this function must take the total so far and one of the elements.");
  } else {
    static_assert(std::is_void_v<std::invoke_result_t<Add&, Total&, Element>>,
                  "weir: this function must take the total by value and return it, or take it by "
                  "reference and return nothing.");
    std::invoke(add, total, std::forward<Element>(element));
  }
}

} // namespace weir::detail
