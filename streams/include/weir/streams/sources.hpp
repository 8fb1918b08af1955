#pragma once

#include "weir/streams/detail/producing.hpp"

#include <algorithm>
#include <array>
#include <functional>

namespace weir {
namespace detail {

template <std::integral Integer>
class counting {
public:
  using value_type = Integer;

  counting(Integer first, Integer last) noexcept : next_{first}, last_{std::max(first, last)} {}

  template <class Emit>
  [[gnu::always_inline]] progress pull(std::size_t demand, Emit&& emit) {
    const auto left =
        static_cast<distance>(static_cast<distance>(last_) - static_cast<distance>(next_));
    const Integer stop =
        left <= demand ? last_ : static_cast<Integer>(static_cast<distance>(next_) + demand);
    // If `emit` throws, this is not pulled again, so a local can do the counting.
    Integer each = next_;
    for (bool more = true; more && each != stop;) {
      more = emit(Integer{each++});
      if (each % stride == 0) {
        more = more && emit_strides(each, static_cast<distance>(stop), emit);
      }
    }
    next_ = each;
    return each == last_ ? progress::done : progress::ready;
  }

private:
  using distance = std::make_unsigned_t<Integer>;
  static constexpr Integer stride = 4;

  // The mask changes nothing, but tells the optimiser what it knows of a loop written from 0: once
  // that is unrolled, the low bits of its counter are constants.
  template <class Emit>
  [[gnu::always_inline]] static bool emit_strides(Integer& each, distance stop, Emit& emit) {
    each &= static_cast<Integer>(~(stride - 1));
    auto strides = static_cast<distance>(stop - static_cast<distance>(each)) / distance{stride};
    for (; strides > 0; --strides) {
      for (int step = 0; step < int{stride}; ++step) {
        if (!emit(Integer{each++})) {
          return false;
        }
      }
    }
    return true;
  }

  Integer next_;
  Integer last_;
};

} // namespace detail

/// The integers from `first` up to, but without, `last`.
template <std::integral First, std::integral Last>
auto range(First first, Last last) {
  using integer = std::common_type_t<First, Last>;
  return pipeline{[=](run_scope&) {
    return detail::counting<integer>{static_cast<integer>(first), static_cast<integer>(last)};
  }};
}

/// The elements of a container or a range, which the source keeps. Each run emits copies. Elements
/// that cannot be copied are moved to the first run, and a second fails with
/// `errc::invalid_argument`.
template <detail::iterable Range>
auto from(Range elements) {
  return pipeline{[kept = std::make_shared<detail::kept_range<Range>>(std::move(elements))](
                      run_scope&) { return detail::iterating<Range>{kept}; }};
}

/// These elements, as `from` gives them.
template <class First, std::convertible_to<First>... Rest>
auto values(First first, Rest... rest) {
  return from(std::array<First, 1 + sizeof...(Rest)>{std::move(first), First(std::move(rest))...});
}

/// The value if there is one, as `from` gives it, and otherwise nothing.
template <class T>
auto from(std::optional<T> maybe) {
  std::vector<T> elements;
  if (maybe) {
    elements.push_back(std::move(*maybe));
  }
  return from(std::move(elements));
}

/// Ends at once.
template <class T>
auto empty() {
  return pipeline{[](run_scope&) { return detail::ending<T>{}; }};
}

/// Fails at once with `reason`.
template <class T, std::derived_from<std::exception> Exception>
auto failed(Exception reason) {
  return pipeline{[reason = std::move(reason)](run_scope&) {
    return detail::ending<T>{std::make_exception_ptr(reason)};
  }};
}

/// Calls `next(state)` for each element that is asked for, until it returns an empty
/// `std::optional`. It takes the state by reference; each run starts from a copy of `initial`.
template <std::copy_constructible State, std::copy_constructible Next>
  requires std::invocable<Next&, State&>
auto unfold(State initial, Next next) {
  return pipeline{[initial = std::move(initial), next = std::move(next)](run_scope&) {
    return detail::producing{[state = initial, own = next]() mutable { return own(state); }};
  }};
}

/// Calls `next()` for each element that is asked for, without end. Each run has its own copy.
template <std::copy_constructible Next>
  requires std::invocable<Next&>
auto generate(Next next) {
  return unfold(std::move(next), [](Next& own) { return std::make_optional(own()); });
}

/// `first`, `next(first)`, `next(next(first))` and so on, without end.
template <std::copyable T, std::copy_constructible Next>
auto iterate(T first, Next next) {
  return generate([last = std::move(first), next = std::move(next), begun = false]() mutable -> T {
    if (std::exchange(begun, true)) {
      last = std::invoke(next, std::move(last));
    }
    return last;
  });
}

/// Calls `make()` at the start of each run, and emits from the source that it returns.
template <std::copy_constructible Make>
  requires source_like<std::invoke_result_t<const Make&>>
auto defer(Make make) {
  return pipeline{
      [make = std::move(make)](run_scope& scope) { return detail::deferring<Make>{make, scope}; }};
}

} // namespace weir
