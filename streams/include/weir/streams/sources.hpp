#pragma once

#include "weir/streams/pipeline.hpp"

#include <algorithm>

namespace weir {
namespace detail {

template <std::integral Integer>
class counting {
public:
  using value_type = Integer;

  counting(Integer first, Integer last) noexcept : next_{first}, last_{std::max(first, last)} {}

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    using distance = std::make_unsigned_t<Integer>;
    const auto left =
        static_cast<distance>(static_cast<distance>(last_) - static_cast<distance>(next_));
    const Integer stop =
        left <= demand ? last_ : static_cast<Integer>(static_cast<distance>(next_) + demand);
    // If `emit` throws, this is not pulled again, so a local can do the counting.
    Integer each = next_;
    for (bool more = true; more && each != stop; ++each) {
      more = emit(Integer{each});
    }
    next_ = each;
    return each == last_ ? progress::done : progress::ready;
  }

private:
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

} // namespace weir
