#pragma once

#include "weir/streams/source.hpp"

namespace weir {
namespace detail {

template <class First, source_like Rest>
class concatenating {
public:
  using value_type = element_of<First>;

  concatenating(First first, std::shared_ptr<const Rest> rest, run_scope& scope)
      : first_{std::move(first)}, recipe_{std::move(rest)}, scope_{&scope} {}

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    if (first_) {
      if (const progress state = first_->pull(demand, emit); state != progress::done) {
        return state;
      }
      first_.reset();
      if (demand > 0) {
        return progress::ready; // Downstream may have had enough, and then the rest never opens.
      }
    }
    if (!rest_) {
      rest_.emplace(recipe_->open(*scope_));
    }
    return rest_->pull(demand, emit);
  }

private:
  std::optional<First> first_;
  std::optional<stage_of<Rest>> rest_;
  std::shared_ptr<const Rest> recipe_;
  run_scope* scope_;
};

} // namespace detail

/// Each source in turn. Demand passes to the one that is open, and the next opens only once that
/// has ended. A failure ends the whole.
template <source_like First, source_of<element_of<First>> Second,
          source_of<element_of<First>>... Others>
auto concat(First first, Second second, Others... others) {
  if constexpr (sizeof...(Others) > 0) {
    return concat(std::move(first), concat(std::move(second), std::move(others)...));
  } else {
    return pipeline{[first = std::move(first),
                     rest = std::make_shared<const Second>(std::move(second))](run_scope& scope) {
      return detail::concatenating{first.open(scope), rest, scope};
    }};
  }
}

} // namespace weir
