#pragma once

#include "weir/streams/detail/stepping.hpp"

#include <functional>

// Each run gets its own copy of the function that a step is given, so a `mutable` lambda can keep
// state. A function that throws fails the stream.
namespace weir {

/// Replaces each element with `change(element)`.
template <std::copy_constructible Change>
auto map(Change change) {
  return stage_operation(
      [change = std::move(change)]<class Upstream>(Upstream upstream, run_scope&) {
        using in = element_of<Upstream>;
        static_assert(std::invocable<Change&, in>,
                      "weir: this function cannot take the stream's elements.");
        using out = std::remove_cvref_t<std::invoke_result_t<Change&, in>>;
        return detail::stepped<out>(std::move(upstream),
                                    [own = change](in&& element, auto& emit) mutable {
                                      return emit(out(std::invoke(own, std::move(element))));
                                    });
      });
}

/// Keeps the elements for which `keep(element)` is true.
template <std::copy_constructible Keep>
auto filter(Keep keep) {
  return stage_operation([keep = std::move(keep)]<class Upstream>(Upstream upstream, run_scope&) {
    using in = element_of<Upstream>;
    return detail::stepped<in>(std::move(upstream), [own = keep](in&& element, auto& emit) mutable {
      return !std::invoke(own, std::as_const(element)) || emit(std::move(element));
    });
  });
}

} // namespace weir
