#pragma once

#include "weir/streams/pipeline.hpp"

#include <algorithm>

namespace weir {

struct timeout_options {
  duration first = forever; ///< The longest wait for the first element.
  duration idle = forever;  ///< The longest wait for any element.
  duration total = forever; ///< From the start of the run to its end.
};

namespace detail {

[[noreturn]] void throw_timeout(const char* what, duration limit);

template <class Upstream>
class timing_out {
public:
  using value_type = element_of<Upstream>;

  timing_out(Upstream upstream, timeout_options limits, run_scope& scope)
      : upstream_{std::move(upstream)}, limits_{limits}, scope_{&scope} {}

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    bool emitted = false;
    const progress state = upstream_.pull(demand, [&](value_type&& element) {
      emitted = true;
      return emit(std::move(element));
    });
    if (state == progress::done) {
      return state;
    }
    const time_point moment = now();
    if (moment >= ends_by_) {
      throw_timeout("did not end within", limits_.total);
    }
    scope_->wake_at(ends_by_);
    if (emitted) {
      patience_ = limits_.idle;
      next_by_ = never;
    }
    if (emitted || demand == 0) {
      return progress::ready; // The wait begins when a pull with demand finds nothing.
    }
    next_by_ = std::min(next_by_, later(moment, patience_));
    if (moment >= next_by_) {
      throw_timeout("gave no element for", patience_);
    }
    scope_->wake_at(next_by_);
    return state;
  }

private:
  Upstream upstream_;
  timeout_options limits_;
  run_scope* scope_;
  duration patience_ = std::min(limits_.first, limits_.idle);
  time_point ends_by_ = later(now(), limits_.total);
  time_point next_by_ = never;
};

} // namespace detail

/// Fails with `errc::timeout` when a limit passes. A wait for an element begins when one is asked
/// for, so a slow consumer is not taken for a silent source.
inline auto timeout(timeout_options limits) {
  return stage_operation([limits](auto upstream, run_scope& scope) {
    return detail::timing_out{std::move(upstream), limits, scope};
  });
}

inline auto timeout(duration idle) {
  return timeout(timeout_options{.idle = idle});
}

} // namespace weir
