#pragma once

#include "weir/streams/pipeline.hpp"

namespace weir {
namespace detail {

template <class Upstream>
class naming {
public:
  using value_type = element_of<Upstream>;

  naming(Upstream upstream, stage_meter meter)
      : meter_{std::move(meter)}, upstream_{std::move(upstream)} {}

  // One loop whether or not it is watched: two would double the code at each `named`.
  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    shown<stage_probe*> unwatched;
    shown<stage_probe*>& position = meter_ ? meter_.position() : unwatched;
    stage_probe* const inside = meter_.probe();
    stage_probe* const downstream = position.get();
    std::size_t count = 0;
    position.set(inside);
    const progress state = upstream_.pull(demand, [&](value_type&& element) {
      ++count;
      position.set(downstream);
      const bool more = emit(std::move(element));
      position.set(inside);
      return more;
    });
    position.set(downstream);
    meter_.pulled(demand, count, state == progress::waiting);
    return state;
  }

private:
  stage_meter meter_;
  Upstream upstream_;
};

} // namespace detail

/// Names the operators upstream, back to the last `named` or `hop`, as one stage that an observer
/// counts and times. In `"orders/parse"`, what is before the slash names the whole stream. Elements
/// pass unchanged, at the cost of two stores each.
inline auto named(std::string name) {
  return stage_operation(
      [name = std::move(name)](auto upstream, run_scope& scope) {
        return detail::naming{std::move(upstream),
                              scope.meter() ? detail::stage_meter{scope.meter(), {.name = name}}
                                            : detail::stage_meter{}};
      },
      "");
}

} // namespace weir
