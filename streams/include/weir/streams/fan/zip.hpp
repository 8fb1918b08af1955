#pragma once

#include "weir/streams/detail/batch.hpp"
#include "weir/streams/detail/ports.hpp"

#include <functional>
#include <tuple>

namespace weir {
namespace detail {

/// An input of `zip`, with the elements that wait for their partners.
template <class Stage>
class zip_input {
public:
  explicit zip_input(Stage stage) : stage_{std::move(stage)} {}

  /// Returns false if it has nothing, and must be waited for.
  bool refill(std::size_t demand) {
    if (!stage_ || (demand > 0 && !held.empty())) {
      return true;
    }
    progress state = progress::done;
    failure_ =
        guarded([&] { state = held.fill(*stage_, held.empty() ? std::min(demand, max_held) : 0); });
    if (state == progress::done) {
      stage_.reset();
    }
    return !held.empty() || state != progress::waiting;
  }

  [[nodiscard]] bool exhausted() const noexcept { return !stage_ && held.empty(); }

  void raise_if_failed(bool even_with_elements) const {
    if (failure_ && (even_with_elements || held.empty())) {
      failure_->raise();
    }
  }

  batch<element_of<Stage>> held;

private:
  static constexpr std::size_t max_held = 512;

  std::optional<Stage> stage_;
  std::optional<error> failure_;
};

template <class Combine, class... Stages>
class zipping {
public:
  using value_type = std::remove_cvref_t<std::invoke_result_t<Combine&, element_of<Stages>...>>;

  zipping(Combine combine, Stages... stages)
      : combine_{std::move(combine)}, inputs_{zip_input<Stages>{std::move(stages)}...} {}

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    return std::apply([&](auto&... input) { return pull_from(demand, emit, input...); }, inputs_);
  }

private:
  template <class Emit>
  progress pull_from(std::size_t demand, Emit& emit, zip_input<Stages>&... input) {
    bool ready = true;
    ((ready = input.refill(demand) && ready), ...);
    for (std::size_t count = std::min({demand, input.held.size()...}); count > 0; --count) {
      if (!emit(value_type(std::invoke(combine_, input.held.pop()...))) || slice_over()) {
        break;
      }
    }
    (input.raise_if_failed(false), ...);
    if (!ready && !(input.exhausted() || ...)) {
      // The wait may be long, so first see whether another input has ended.
      ((input.refill(0), input.raise_if_failed(true)), ...);
    }
    return (input.exhausted() || ...) ? progress::done : ready_if(ready);
  }

  [[no_unique_address]] Combine combine_;
  std::tuple<zip_input<Stages>...> inputs_;
};

} // namespace detail

/// `combine(a, b, ...)` of the sources' first elements, then of their second, and so on. Each
/// source gets the demand, and at most 512 elements or 256 KiB of it wait for their partners. It
/// ends with the shortest, and cancels the others. A failure follows what can be paired at once.
template <std::copy_constructible Combine, source_like... Sources>
  requires(sizeof...(Sources) > 0 && std::invocable<Combine&, element_of<Sources>...>)
auto zip_with(Combine combine, Sources... sources) {
  return pipeline{
      [combine = std::move(combine), ... sources = std::move(sources)](run_scope& scope) {
        return detail::zipping<Combine, stage_of<Sources>...>{combine, sources.open(scope)...};
      }};
}

/// As `zip_with`, giving tuples.
template <source_like... Sources>
auto zip(Sources... sources) {
  return zip_with(
      [](element_of<Sources>&&... each) {
        return std::tuple<element_of<Sources>...>{std::move(each)...};
      },
      std::move(sources)...);
}

} // namespace weir
