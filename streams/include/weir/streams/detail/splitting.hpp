#pragma once

#include "weir/actors/when.hpp"
#include "weir/streams/detail/branch.hpp"
#include "weir/streams/detail/ports.hpp"

namespace weir::detail {

// The sinks of a split are a tuple, or a vector if they are alike.

template <class... Sinks, class Function>
auto transform_all(const std::tuple<Sinks...>& all, Function function) {
  return std::apply(
      [&](auto&... each) { return std::tuple<decltype(function(each))...>{function(each)...}; },
      all);
}

template <class Sink, class Function>
auto transform_all(const std::vector<Sink>& all, Function function) {
  std::vector<std::invoke_result_t<Function&, const Sink&>> results;
  results.reserve(all.size());
  for (const Sink& each : all) {
    results.push_back(function(each));
  }
  return results;
}

template <class T>
using branch_writers = std::vector<branch_writer<T>>;

/// Starts a sink on a new branch, and gives its task.
template <class T>
struct sink_starter {
  template <class Sink>
  auto operator()(const Sink& sink) const {
    auto work = as_task(sink(branches.emplace_back(scope).source()));
    auto kept = std::make_unique<decltype(work)>(std::move(work));
    scope.start(*running.emplace_back(kept.get()));
    return kept;
  }

  branch_writers<T>& branches;
  std::vector<task_base*>& running;
  run_scope& scope;
};

/// The terminal that runs a sink on each of its branches. `route(upstream, branches, budget)`
/// stages elements on them, and returns or throws as a pull does.
template <class Upstream, class Route, class Sinks>
class splitting {
  using starter = sink_starter<element_of<Upstream>>;

public:
  splitting(Upstream upstream, Route route, const Sinks& sinks, run_scope& scope)
      : upstream_{std::move(upstream)}, route_{std::move(route)},
        results_{transform_all(sinks, starter{branches_, running_, scope})} {}

  progress advance(std::size_t budget) {
    // When upstream has failed, each sink gets to see the elements before that.
    if (!upstream_failed_) {
      std::for_each(running_.begin(), running_.end(), [](auto* each) { raise_if_failed(*each); });
    }
    if (upstream_) {
      if (const progress state = feed(budget); state != progress::done) {
        return state;
      }
      upstream_.reset();
    }
    return std::all_of(running_.begin(), running_.end(), [](auto* each) { return each->done(); })
               ? progress::done
               : progress::waiting;
  }

  auto result() {
    return transform_all(results_, [](const auto& finished) {
      raise_if_failed(*finished);
      return take_stored(*finished);
    });
  }

private:
  progress feed(std::size_t budget) {
    progress state = progress::done;
    std::exception_ptr failure;
    try {
      if (!std::all_of(branches_.begin(), branches_.end(), [](auto& one) { return one.gone(); })) {
        state = route_(*upstream_, branches_, budget);
      }
    } catch (...) {
      failure = std::current_exception();
      upstream_failed_ = true;
    }
    for (auto& each : branches_) {
      state == progress::done ? each.close(failure) : each.flush();
    }
    if (state == progress::ready) {
      share_work();
    }
    return state;
  }

  std::optional<Upstream> upstream_;
  Route route_;
  bool upstream_failed_ = false;
  branch_writers<element_of<Upstream>> branches_;
  std::vector<task_base*> running_;
  decltype(transform_all(std::declval<const Sinks&>(), std::declval<starter>())) results_;
};

/// The sink that splits by `make_route(std::type_identity<Element>{})`.
template <class MakeRoute, class Sinks>
auto split(MakeRoute make_route, Sinks sinks) {
  return terminal_operation([make_route = std::move(make_route),
                             sinks = std::move(sinks)]<class Up>(Up upstream, run_scope& scope) {
    return splitting{std::move(upstream), make_route(std::type_identity<element_of<Up>>{}), sinks,
                     scope};
  });
}

/// A route for elements that any branch may have to take, so it goes at the pace of the slowest.
template <class Deliver>
struct at_slowest_pace {
  template <class Upstream, class T>
  progress operator()(Upstream& upstream, branch_writers<T>& branches, std::size_t budget) {
    for (const auto& each : branches) {
      budget = each.gone() ? budget : std::min(budget, each.room());
    }
    std::size_t bytes = 0;
    const progress state = upstream.pull(budget, [&](T&& element) {
      bytes += bytes_of(element);
      deliver(std::move(element), branches);
      return bytes < max_batch_bytes && !slice_over();
    });
    return budget == 0 && state == progress::ready ? progress::waiting : state;
  }

  Deliver deliver;
};

} // namespace weir::detail
