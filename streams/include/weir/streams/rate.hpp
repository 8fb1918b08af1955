#pragma once

#include "weir/streams/detail/holding.hpp"
#include "weir/streams/detail/token_bucket.hpp"

namespace weir {
namespace detail {

class ticking {
public:
  using value_type = std::size_t;

  ticking(duration period, run_scope& scope) : grid_{now(), period}, scope_{&scope} {}

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    if (const time_point moment = now(); moment >= due_) {
      if (demand == 0) {
        return progress::ready;
      }
      due_ = grid_.next_after(moment);
      emit(count_++);
    }
    scope_->wake_at(due_);
    return progress::waiting;
  }

private:
  time_grid grid_;
  time_point due_ = later(grid_.start, grid_.period);
  std::size_t count_ = 0;
  run_scope* scope_;
};

template <class Upstream>
class throttling {
public:
  using value_type = element_of<Upstream>;

  throttling(Upstream upstream, token_bucket bucket, run_scope& scope)
      : upstream_{std::move(upstream)}, bucket_{bucket}, scope_{&scope} {}

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    std::size_t tokens = bucket_.refill(now());
    const progress state = upstream_.pull(std::min(demand, tokens), [&](value_type&& element) {
      --tokens;
      bucket_.spend();
      return emit(std::move(element));
    });
    if (state != progress::ready || tokens > 0) {
      return state;
    }
    scope_->wake_at(bucket_.next_token());
    return progress::waiting;
  }

private:
  Upstream upstream_;
  token_bucket bucket_;
  run_scope* scope_;
};

/// The newest element, due at `when(start_of_run, arrival, due_of_the_one_it_replaces)`.
template <class T, class When>
class latest_store {
public:
  using value_type = T;
  static constexpr bool timed = true;

  explicit latest_store(When when) noexcept : when_{when} {}

  void put(T&& element, time_point moment) {
    due_ = when_(start_, moment, held_ ? due_ : never);
    held_.emplace(std::move(element));
  }

  [[nodiscard]] std::size_t room() const noexcept { return SIZE_MAX; }
  [[nodiscard]] bool empty() const noexcept { return !held_; }
  [[nodiscard]] time_point due(bool ended) const noexcept { return ended ? at_once : due_; }
  T take() { return take_from(held_); }

private:
  When when_;
  std::optional<T> held_;
  time_point start_ = now();
  time_point due_ = never;
};

} // namespace detail

/// 0, 1, 2 and so on, one each `period` from the start of the run. A tick that finds no demand
/// waits for it, and those missed meanwhile are skipped, so they never pile up.
inline auto ticks(duration period) {
  detail::expect_positive(period, "the period of ticks");
  return pipeline{[period](run_scope& scope) { return detail::ticking{period, scope}; }};
}

/// Lets `count` elements through each `period`, evenly spaced, by holding demand back. After a lull
/// `burst` may pass at once. The default is 10 ms' worth, so that late timers do not cost rate.
inline auto throttle(std::size_t count, duration period, std::optional<std::size_t> burst = {}) {
  return stage_operation(
      [bucket = detail::token_bucket{count, period, burst}](auto upstream, run_scope& scope) {
        return detail::throttling{std::move(upstream), bucket, scope};
      });
}

// These two never hold upstream back. They keep one element, the newest, until it is due and asked
// for, and emit it early if upstream ends.

/// Emits an element once `quiet` has passed without another.
inline auto debounce(duration quiet) {
  return detail::held_in<detail::latest_store>(
      {}, [quiet](time_point, time_point arrival, time_point) { return later(arrival, quiet); });
}

/// Emits the newest element at the end of each `period` that had one.
inline auto sample(duration period) {
  detail::expect_positive(period, "the period of sample");
  return detail::held_in<detail::latest_store>(
      {}, [period](time_point start, time_point arrival, time_point earlier) {
        return std::min(earlier, detail::time_grid{start, period}.next_after(arrival));
      });
}

} // namespace weir
