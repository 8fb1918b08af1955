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

  explicit pipeline(Open open, detail::operator_name name = {})
      : open_{std::move(open)}, name_{name} {}

  auto open(run_scope& scope) const {
    auto stage = open_(scope);
    scope.meter().note(name_);
    return stage;
  }

private:
  Open open_;
  detail::operator_name name_;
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
    return first(std::move(upstream)) | second;
  }};
}

namespace detail {

template <class Apply>
void as_operation(const operation<Apply>&);

/// An operator or a sink, erased or not.
template <class T>
concept operation_like = requires(const T& value) { detail::as_operation(value); };

template <class Function, class T>
constexpr void expect_predicate() {
  static_assert(std::predicate<Function&, const T&>,
                "weir: this function must take an element by const reference, and return a bool.");
}

template <class Function, class... Args>
constexpr void expect_callable() {
  static_assert(std::invocable<Function&, Args...>,
                "weir: this function cannot take the stream's elements.");
}

} // namespace detail

// These two only explain a wrong use of `|`.

template <class Left, class Right>
  requires(source_like<Left> || detail::operation_like<Left>) && (!detail::operation_like<Right>)
auto operator|(Left left, const Right& /*right*/) {
  if constexpr (source_like<Right>) {
    static_assert(!source_like<Right>,
                  "weir: a source can only begin a pipeline; join two with concat, merge or zip.");
  } else {
    static_assert(detail::operation_like<Right>,
                  "weir: the right of | must be an operator or a sink, such as map(f) or count().");
  }
  return left;
}

template <class Left, class Apply>
  requires(!source_like<Left> && !detail::operation_like<Left>)
auto operator|(const Left& /*left*/, const operation<Apply>& right) {
  static_assert(!awaitable<Left>,
                "weir: nothing can follow a sink or a task; from_task makes a source of one.");
  static_assert(awaitable<Left>,
                "weir: the left of | must be a source; from makes one of a container.");
  return right;
}

/// The operator that puts `wrap(upstream_stage, scope)` after each run's last stage.
template <class Wrap>
auto stage_operation(Wrap wrap, detail::operator_name name = {}) {
  return operation{[wrap = std::move(wrap), name](auto upstream) {
    return pipeline{[wrap, upstream = std::move(upstream)](run_scope& scope) {
                      return wrap(upstream.open(scope), scope);
                    },
                    name};
  }};
}

namespace detail {

/// The same for an operator that calls `function` with each element: `wrap(upstream_stage,
/// copy_of_function, scope)`. If it cannot, one sentence is the only error.
template <class Function, class Wrap>
auto calling_operation(Function function, Wrap wrap, operator_name name = {}) {
  return stage_operation(
      [function = std::move(function), wrap = std::move(wrap)]<class Upstream>(
          Upstream upstream, [[maybe_unused]] run_scope& scope) {
        expect_callable<Function, element_of<Upstream>>();
        if constexpr (std::invocable<Function&, element_of<Upstream>>) {
          return wrap(std::move(upstream), function, scope);
        } else {
          return upstream;
        }
      },
      name);
}

} // namespace detail
} // namespace weir
