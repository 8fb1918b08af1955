#pragma once

#include "weir/streams/detail/stepping.hpp"

// What the sinks give to `consumer_operation`.
namespace weir::detail {

template <class Total, class Add>
struct folding {
  template <class Element>
  bool operator()(Element&& element) {
    add_to(total, add, std::forward<Element>(element));
    return true;
  }

  Total result() { return std::move(total); }

  Total total;
  [[no_unique_address]] Add add;
};

[[noreturn]] void throw_nothing_to_reduce();

template <class T, class Add>
struct reducing {
  bool operator()(T&& element) {
    if (total) {
      add_to(*total, add, std::move(element));
    } else {
      total.emplace(std::move(element));
    }
    return true;
  }

  T result() {
    if (!total) {
      throw_nothing_to_reduce();
    }
    return std::move(*total);
  }

  Add add;
  std::optional<T> total{};
};

template <class T>
struct keeping {
  bool operator()(T&& element) {
    kept.emplace(std::move(element));
    return true;
  }

  std::optional<T> result() { return std::move(kept); }

  std::optional<T> kept;
};

template <class Use>
struct using_each {
  template <class Element>
  bool operator()(Element&& element) {
    std::invoke(use, std::forward<Element>(element));
    return true;
  }

  void result() const noexcept {}

  Use use;
};

} // namespace weir::detail
