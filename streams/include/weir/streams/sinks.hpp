#pragma once

#include "weir/streams/run.hpp"

#include <functional>

namespace weir {
namespace detail {

template <class Total, class Add>
struct folding {
  template <class Element>
  bool operator()(Element&& element) {
    if constexpr (requires {
                    {
                      std::invoke(add, total, std::forward<Element>(element))
                    } -> std::same_as<void>;
                  }) {
      std::invoke(add, total, std::forward<Element>(element));
    } else {
      total = std::invoke(add, std::move(total), std::forward<Element>(element));
    }
    return true;
  }

  Total result() { return std::move(total); }

  Total total;
  [[no_unique_address]] Add add;
};

} // namespace detail

/// Gives `initial` with every element added to it. `add(total, element)` either returns the new
/// total, or takes `total` by reference, changes it and returns nothing.
template <std::copy_constructible Total, std::copy_constructible Add>
auto fold(Total initial, Add add) {
  return consumer_operation([initial = std::move(initial), add = std::move(add)](auto /*element*/) {
    return detail::folding<Total, Add>{initial, add};
  });
}

/// Calls `use(element)` for each element.
template <std::copy_constructible Use>
auto for_each(Use use) {
  return consumer_operation([use = std::move(use)]<class Element>(std::type_identity<Element>) {
    struct using_each {
      bool operator()(Element&& element) {
        std::invoke(own, std::move(element));
        return true;
      }
      void result() const noexcept {}

      Use own;
    };
    return using_each{use};
  });
}

/// Gives the number of elements.
inline auto count() {
  return fold(std::size_t{0}, [](std::size_t so_far, const auto&) { return so_far + 1; });
}

/// Gives all the elements.
inline auto to_vector() {
  return consumer_operation([]<class Element>(std::type_identity<Element>) {
    const auto add = [](std::vector<Element>& all, Element&& each) {
      all.push_back(std::move(each));
    };
    return detail::folding<std::vector<Element>, decltype(add)>{{}, add};
  });
}

} // namespace weir
