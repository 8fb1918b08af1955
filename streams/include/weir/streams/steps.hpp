#pragma once

#include "weir/streams/detail/expanding.hpp"
#include "weir/streams/detail/stepping.hpp"

#include <functional>

// Each run gets its own copy of the function that a step is given, so a `mutable` lambda can keep
// state. A function that throws fails the stream. Steps pass demand straight on.
namespace weir {

/// Replaces each element with `change(element)`.
template <std::copy_constructible Change>
auto map(Change change) {
  return detail::calling_operation(
      std::move(change), []<class Upstream>(Upstream upstream, Change own, run_scope&) {
        using in = element_of<Upstream>;
        using out = std::remove_cvref_t<std::invoke_result_t<Change&, in>>;
        static_assert(!std::is_void_v<out>,
                      "weir: map needs a function that returns a value; use peek or for_each.");
        auto step = [call = std::move(own)](in&& element, auto& emit) mutable {
          return emit(out(std::invoke(call, std::move(element))));
        };
        return detail::stepped<out>(std::move(upstream), std::move(step));
      });
}

/// Keeps the elements for which `keep(element)` is true.
template <std::copy_constructible Keep>
auto filter(Keep keep) {
  return stage_operation([keep = std::move(keep)]<class Upstream>(Upstream upstream, run_scope&) {
    using in = element_of<Upstream>;
    detail::expect_predicate<Keep, in>();
    return detail::stepped<in>(std::move(upstream), [own = keep](in&& element, auto& emit) mutable {
      if constexpr (std::predicate<Keep&, const in&>) {
        return !std::invoke(own, std::as_const(element)) || emit(std::move(element));
      } else {
        return false;
      }
    });
  });
}

/// Emits the value of `change(element)`, a `std::optional`, if it has one.
template <std::copy_constructible Change>
auto filter_map(Change change) {
  return map(std::move(change)) | filter([](const auto& maybe) { return maybe.has_value(); })
         | map([](auto&& maybe) { return std::move(*maybe); });
}

/// Replaces each element with `change(state, element)`, which takes the state by reference.
template <std::copy_constructible State, std::copy_constructible Change>
auto stateful_map(State initial, Change change) {
  return map(
      [state = std::move(initial), change = std::move(change)]<class T>(T&& element) mutable {
        detail::expect_callable<Change, State&, T>();
        return std::invoke(change, state, std::forward<T>(element));
      });
}

/// Emits the running total after each element; `add` is as in `fold`. It does not emit `initial`.
template <std::copy_constructible Total, std::copy_constructible Add>
auto scan(Total initial, Add add) {
  return stateful_map(std::move(initial),
                      [add = std::move(add)]<class T>(Total& total, T&& element) mutable {
                        detail::add_to(total, add, std::forward<T>(element));
                        return total;
                      });
}

/// Makes each element a `std::pair` of its index, from 0, and itself.
inline auto enumerate() {
  return stateful_map(std::size_t{0}, []<class T>(std::size_t& index, T&& element) {
    return std::pair<std::size_t, T>{index++, std::forward<T>(element)};
  });
}

/// Calls `look(element)` as each passes.
template <std::copy_constructible Look>
auto peek(Look look) {
  return filter([look = std::move(look)]<class T>(const T& element) mutable {
    detail::expect_callable<Look, const T&>();
    std::invoke(look, element);
    return true;
  });
}

/// Replaces each element with the items of `spread(element)`, a container or a range, or with its
/// own items if there is no function. It holds one range at a time and reads it on demand, so that
/// may be endless, or a view of the element.
template <std::copy_constructible Spread = std::identity>
auto expand(Spread spread = {}) {
  return detail::calling_operation(std::move(spread), [](auto upstream, Spread own, run_scope&) {
    using made = std::invoke_result_t<Spread&, element_of<decltype(upstream)>>;
    constexpr bool is_range = detail::iterable<std::remove_cvref_t<made>>;
    static_assert(is_range,
                  "weir: expand needs a container or a range; for a source, use concat_map.");
    if constexpr (is_range) {
      return detail::expanding<decltype(upstream), Spread>{std::move(upstream), std::move(own)};
    } else {
      return upstream;
    }
  });
}

} // namespace weir
