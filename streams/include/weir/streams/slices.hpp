#pragma once

#include "weir/streams/detail/ports.hpp"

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

} // namespace weir
