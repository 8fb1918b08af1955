#pragma once

#include "weir/streams/pipeline.hpp"

#include <algorithm>

// How a stream runs. Its last stage is a terminal, which has no elements but has a result:
//
//     progress advance(std::size_t budget);   // pulls about `budget` elements
//     R result();                             // after `done`
namespace weir {
namespace detail {

/// How much to pull at a time: more while elements are quick, less when a time slice runs out.
class pace {
public:
  [[nodiscard]] std::size_t budget() const noexcept { return budget_; }

  /// Call it after a pull that left more to do. Returns true if others should have a turn first.
  bool should_yield() noexcept {
    const bool late = slice_over();
    budget_ = late ? std::max<std::size_t>(budget_ / 4, 1) : std::min(budget_ * 2, max_budget);
    return late || ++pulls_ % pulls_per_turn == 0;
  }

private:
  /// Enough for a vectorised loop to reach its full speed.
  static constexpr std::size_t max_budget = 4096;

  /// For engines that have no time slices.
  static constexpr unsigned pulls_per_turn = 256;

  std::size_t budget_ = 16;
  unsigned pulls_ = 0;
};

template <class Source, class End>
using terminal_of = std::invoke_result_t<const End&, stage_of<Source>, run_scope&>;

template <source_like Source, class End>
auto drive(Source recipe, End end, operator_name name = "")
    -> task<decltype(std::declval<terminal_of<Source, End>&>().result())> {
  using result_type = decltype(std::declval<terminal_of<Source, End>&>().result());
  run_scope scope;
  std::optional<stored<result_type>> outcome;
  std::exception_ptr failure;
  try {
    scope.meter().start();
    auto terminal = end(recipe.open(scope), scope);
    scope.meter().note(name);
    pace speed;
    for (progress state = progress::ready; state != progress::done;) {
      scope.meter().begin_pull(speed.budget());
      state = terminal.advance(speed.budget());
      if (state == progress::waiting) {
        scope.meter().suspend(true);
        co_await scope.woken();
      } else if (state == progress::ready && speed.should_yield()) {
        scope.meter().suspend(false);
        co_await yield();
      }
    }
    if constexpr (!std::is_void_v<result_type>) {
      outcome.emplace(terminal.result());
    } else {
      terminal.result();
    }
  } catch (...) {
    failure = std::current_exception();
  }
  if (scope.has_spawned()) {
    co_await scope.join_spawned();
  }
  if (failure) {
    std::rethrow_exception(failure);
  }
  if constexpr (!std::is_void_v<result_type>) {
    co_return std::move(*outcome);
  }
}

/// The terminal that gives each element to a `Consumer`, until that returns false.
template <class Upstream, class Consumer>
class consuming {
public:
  consuming(Upstream upstream, Consumer consumer, run_meter& meter)
      : upstream_{std::move(upstream)}, consumer_{std::move(consumer)}, meter_{&meter} {}

  progress advance(std::size_t budget) {
    if constexpr (std::is_trivially_copyable_v<Consumer> && sizeof(Consumer) <= 64) {
      // A local stays in registers, where a member would be stored at every element.
      Consumer local = consumer_;
      const progress state = feed(local, budget);
      std::construct_at(&consumer_, local);
      return state;
    } else {
      return feed(consumer_, budget);
    }
  }

  decltype(auto) result() { return consumer_.result(); }

private:
  // A fold of numbers may be a vectorised loop, which counting would slow.
  static constexpr bool counts = !std::is_arithmetic_v<element_of<Upstream>>
                                 || std::is_void_v<decltype(std::declval<Consumer&>().result())>;

  // Inlined early, so that the optimiser sees the local before it shapes the loop.
  [[gnu::always_inline]] progress feed(Consumer& consumer, std::size_t budget) {
    bool wanted = true;
    std::size_t count = 0;
    try {
      const progress state = upstream_.pull(budget, [&](element_of<Upstream>&& element) {
        count += counts ? 1 : 0;
        return wanted = consumer(std::move(element));
      });
      if constexpr (counts) {
        meter_->consumed(count);
      }
      return wanted ? state : progress::done;
    } catch (...) {
      if (wanted) {
        throw;
      }
      return progress::done; // A failure after the last element that it wanted is not its concern.
    }
  }

  Upstream upstream_;
  Consumer consumer_;
  run_meter* meter_;
};

} // namespace detail

/// The sink that ends each run in `end(upstream_stage, scope)`, a terminal. `source | sink` is a
/// task: the stream runs inside the actor that awaits it, and cancelling the task cancels it.
template <class End>
auto terminal_operation(End end, detail::operator_name name = {}) {
  return operation{[end = std::move(end), name](auto upstream) {
    return detail::drive(std::move(upstream), end, name);
  }};
}

/// The sink that gives each element to `make(std::type_identity<Element>{})`. That object has
/// `bool operator()(Element&&)`, which is false to end the stream, and `result()`.
template <class Make>
auto consumer_operation(Make make, detail::operator_name name = {}) {
  return terminal_operation(
      [make = std::move(make)]<class Upstream>(Upstream upstream, run_scope& scope) {
        return detail::consuming{std::move(upstream),
                                 make(std::type_identity<element_of<Upstream>>{}), scope.meter()};
      },
      name);
}

} // namespace weir
