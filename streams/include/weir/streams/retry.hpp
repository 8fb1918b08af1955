#pragma once

#include "weir/actors/retry_options.hpp"
#include "weir/streams/detail/ports.hpp"

#include <functional>

// These run everything upstream of them again from its start, so elements may repeat. `defer` can
// make a source that goes on from where the last run stopped.
namespace weir {

namespace detail {

/// Decides whether and when a source runs again.
class retry_plan {
public:
  retry_plan(retry_options options, bool after_completion)
      : options_{std::move(options)}, after_completion_{after_completion} {}

  void started(time_point moment) noexcept { streak_.started(moment); }

  /// When the next run starts, if there is one. `failure` is null if this one completed.
  std::optional<time_point> ended(const std::exception_ptr& failure, time_point moment,
                                  std::uint64_t dice);

private:
  retry_options options_;
  bool after_completion_;
  failure_streak streak_;
};

template <class Source>
class retrying {
public:
  using value_type = element_of<Source>;

  retrying(Source recipe, retry_plan plan, run_scope& scope)
      : recipe_{std::move(recipe)}, plan_{std::move(plan)}, scope_{&scope} {}

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    outlet out{demand, emit};
    if (in_.ended()) {
      if (now() < next_run_) {
        scope_->wake_at(next_run_);
        return progress::waiting;
      }
      plan_.started(now());
      in_.attempt(out, [this] { in_.reopen(recipe_.open(*scope_)); });
    }
    if (const progress state = in_.pull(demand, out, out); !in_.ended()) {
      return state;
    }
    const auto next_run = plan_.ended(in_.failure(), now(), random());
    if (!next_run) {
      return in_.finish();
    }
    next_run_ = *next_run;
    scope_->wake_at(next_run_); // Downstream may have no demand, and so no reason to pull.
    return progress::waiting;
  }

private:
  Source recipe_;
  retry_plan plan_;
  run_scope* scope_;
  inlet<stage_of<Source>> in_;
  time_point next_run_ = time_point::min();
};

inline auto retried(retry_plan plan) {
  return operation{[plan = std::move(plan)]<source_like Source>(Source upstream) {
    return pipeline{[plan, upstream = std::move(upstream)](run_scope& scope) {
      return retrying<Source>{upstream, plan, scope};
    }};
  }};
}

} // namespace detail

/// Runs upstream again when it fails.
inline auto retry(retry_options options) {
  return detail::retried({std::move(options), false});
}

/// Runs upstream again when it fails or completes, as for a connection that should stay up.
inline auto restart_with_backoff(retry_options options) {
  return detail::retried({std::move(options), true});
}

} // namespace weir
