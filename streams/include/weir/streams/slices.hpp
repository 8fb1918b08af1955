#pragma once

#include "weir/streams/steps.hpp"
#include "weir/streams/transform.hpp"

#include <algorithm>

namespace weir {
namespace detail {

template <class Upstream>
class taking {
public:
  using value_type = element_of<Upstream>;

  taking(Upstream upstream, std::size_t count) : in_{std::move(upstream)}, left_{count} {}

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    outlet out{demand, emit};
    const progress state = left_ == 0
                               ? progress::done
                               : in_.pull(std::min(demand, left_), out, [&](value_type&& element) {
                                   --left_;
                                   return out(std::move(element));
                                 });
    if (left_ == 0) {
      in_.close();
    }
    return in_.ended() ? in_.finish() : state;
  }

private:
  inlet<Upstream> in_;
  std::size_t left_;
};

} // namespace detail

/// The first `count` elements. It never asks for more, and then cancels upstream.
inline auto take(std::size_t count) {
  return stage_operation(
      [count](auto upstream, run_scope&) { return detail::taking{std::move(upstream), count}; });
}

/// The elements before the first for which `keep(element)` is false. Then it cancels upstream.
template <std::copy_constructible Keep>
auto take_while(Keep keep) {
  return transform([keep = std::move(keep)]<class T>(T&& element, auto& out) mutable {
    detail::expect_predicate<Keep, T>();
    std::invoke(keep, std::as_const(element)) ? out(std::forward<T>(element)) : out.finish();
  });
}

/// The elements from the first for which `skip(element)` is false.
template <std::copy_constructible Skip>
auto drop_while(Skip skip) {
  return filter([skip = std::move(skip), begun = false]<class T>(const T& element) mutable {
    detail::expect_predicate<Skip, T>();
    return begun = begun || !std::invoke(skip, element);
  });
}

/// All but the first `count` elements.
inline auto drop(std::size_t count) {
  return drop_while([count](const auto& /*element*/) mutable { return count-- > 0; });
}

} // namespace weir
