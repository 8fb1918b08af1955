#pragma once

#include "weir/streams/stage.hpp"

namespace weir {

/// A recipe for a stream: each `open` makes the stages of a fresh run.
template <class T>
concept source_like = requires(const T& recipe, run_scope& scope) {
  typename T::value_type;
  recipe.open(scope);
};

template <source_like Source>
using stage_of = decltype(std::declval<const Source&>().open(std::declval<run_scope&>()));

/// A source whose stages are all in its type, so that what follows can fuse with them.
/// Write one as `pipeline{[=](run_scope& scope) { return my_stage{...}; }}`.
template <class Open>
class [[nodiscard]] pipeline {
public:
  using value_type = element_of<std::invoke_result_t<const Open&, run_scope&>>;

  explicit pipeline(Open open) : open_{std::move(open)} {}

  auto open(run_scope& scope) const { return open_(scope); }

private:
  Open open_;
};

/// What goes on the right of a `|`: a function from a source to another source, or to a task.
template <class Apply>
class [[nodiscard]] operation {
public:
  explicit operation(Apply apply) : apply_{std::move(apply)} {}

  template <source_like Source>
  auto operator()(Source upstream) const {
    return apply_(std::move(upstream));
  }

private:
  Apply apply_;
};

template <source_like Source, class Apply>
auto operator|(Source upstream, const operation<Apply>& next) {
  return next(std::move(upstream));
}

template <class First, class Second>
auto operator|(operation<First> first, operation<Second> second) {
  return operation{[first = std::move(first), second = std::move(second)](auto upstream) {
    return second(first(std::move(upstream)));
  }};
}

namespace detail {

template <class Function, class... Args>
constexpr void expect_callable() {
  static_assert(std::invocable<Function&, Args...>,
                "weir: this function cannot take the stream's elements.");
}

} // namespace detail

/// The operator that puts `wrap(upstream_stage, scope)` after each run's last stage.
template <class Wrap>
auto stage_operation(Wrap wrap) {
  return operation{[wrap = std::move(wrap)](auto upstream) {
    return pipeline{[wrap, upstream = std::move(upstream)](run_scope& scope) {
      return wrap(upstream.open(scope), scope);
    }};
  }};
}

} // namespace weir
