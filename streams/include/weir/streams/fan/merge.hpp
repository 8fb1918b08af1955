#pragma once

#include "weir/streams/detail/ports.hpp"
#include "weir/streams/source.hpp"

#include <tuple>

namespace weir {
namespace detail {

/// Gives its inputs turns. `Join` has a `value_type`, `take<Input>(element, emit)`, which is like
/// a step, and `can_outlive<Input>()`.
template <class Join, class... Stages>
class merging {
public:
  using value_type = element_of<Join>;

  explicit merging(Stages... stages) : inputs_{std::move(stages)...} {}

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    // `waiting` needs every input to say so in this one pull. Any other answer ends it, so that the
    // loop over the elements has no count to keep but its own.
    bool ready = false;
    for (std::size_t turns = sizeof...(Stages); turns > 0 && open_ > 0; --turns) {
      bool took = false;
      const progress state = pull_input(next_, demand, emit, took);
      next_ = (next_ + 1) % sizeof...(Stages);
      ready = ready || took || state == progress::ready;
      if (ready && demand > 0) {
        break;
      }
    }
    return open_ == 0 ? progress::done : ready_if(ready);
  }

private:
  template <std::size_t Input = 0, class Emit>
  [[gnu::always_inline]] progress pull_input(std::size_t which, std::size_t demand, Emit& emit,
                                             bool& took) {
    if constexpr (Input + 1 < sizeof...(Stages)) {
      if (which != Input) {
        return pull_input<Input + 1>(which, demand, emit, took);
      }
    }
    auto& input = std::get<Input>(inputs_);
    if (!input) {
      return progress::done;
    }
    const progress state = input->pull(demand, [&](auto&& element) -> bool {
      took = true;
      return join_.template take<Input>(std::forward<decltype(element)>(element), emit);
    });
    if (state == progress::done) {
      input.reset();
      open_ = join_.template can_outlive<Input>() ? open_ - 1 : 0;
    }
    return state;
  }

  std::tuple<std::optional<Stages>...> inputs_;
  [[no_unique_address]] Join join_;
  std::size_t open_ = sizeof...(Stages);
  std::size_t next_ = 0;
};

template <class T>
struct passing_all {
  using value_type = T;

  template <std::size_t, class Emit>
  static bool take(T&& element, Emit& emit) {
    return emit(std::move(element));
  }

  template <std::size_t>
  static bool can_outlive() noexcept {
    return true;
  }
};

template <class... Ts>
struct keeping_latest {
  using value_type = std::tuple<Ts...>;

  template <std::size_t Input, class Emit>
  bool take(std::tuple_element_t<Input, value_type>&& element, Emit& emit) {
    std::get<Input>(latest).emplace(std::move(element));
    return std::apply(
        [&](const auto&... each) {
          return !(each.has_value() && ...) || emit(value_type{*each...});
        },
        latest);
  }

  template <std::size_t Input>
  [[nodiscard]] bool can_outlive() const noexcept {
    return std::get<Input>(latest).has_value();
  }

  std::tuple<std::optional<Ts>...> latest;
};

template <class Join, class... Sources>
auto merged(Sources... sources) {
  return pipeline{[... sources = std::move(sources)](run_scope& scope) {
    return merging<Join, stage_of<Sources>...>{sources.open(scope)...};
  }};
}

} // namespace detail

/// The elements of all the sources as they come, each source's in order. The sources take turns at
/// the demand, and nothing is buffered. It ends when all have; the first failure cancels the rest.
/// For a number of sources that is known only at run time, use `merge_map`.
template <source_like First, source_of<element_of<First>>... Others>
auto merge(First first, Others... others) {
  return detail::merged<detail::passing_all<element_of<First>>>(std::move(first),
                                                                std::move(others)...);
}

/// A tuple of each source's latest element, whenever one gives a new element and all have given
/// some. Demand and failure are as for `merge`. It ends at once if a source ends empty.
template <source_like... Sources>
  requires(sizeof...(Sources) > 0 && (std::copy_constructible<element_of<Sources>> && ...))
auto combine_latest(Sources... sources) {
  return detail::merged<detail::keeping_latest<element_of<Sources>...>>(std::move(sources)...);
}

} // namespace weir
