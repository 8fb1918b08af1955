#pragma once

#include "weir/streams/pipeline.hpp"

#include <stop_token>

namespace weir {

/// Ends, from outside, every stream that has `until(the_switch)` in it, now or later. Copies are
/// the same switch, any thread may use it, and only the first call counts.
class kill_switch {
public:
  kill_switch();

  /// A switch that is also drained when `stop` is requested.
  kill_switch(const std::stop_token& stop);

  /// Cancels what is upstream of the switch, and completes the stream there. The elements that have
  /// passed it still reach the sink, so a switch right after the source drains the whole stream.
  void drain() const noexcept;

  /// The same, but the stream fails with `reason`.
  void abort(const error& reason) const noexcept;

  /// One run's link to the switch.
  class listener {
  public:
    listener(const kill_switch& watched, const waker& stream);

    /// True once drained. Throws the reason once aborted.
    [[nodiscard]] bool thrown() const;

  private:
    struct link;
    std::shared_ptr<link> link_;
  };

private:
  struct state;
  std::shared_ptr<state> state_;
};

namespace detail {

template <class Upstream>
struct switching {
  using value_type = element_of<Upstream>;

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    if (!watched.thrown()) {
      return upstream.pull(demand, emit);
    }
    // Erasing a source's type must not lose elements that it has already made.
    if constexpr (requires { upstream.holds_elements(); }) {
      if (upstream.holds_elements()) {
        const progress state = upstream.pull(demand, emit);
        return upstream.holds_elements() ? state : progress::done;
      }
    }
    return progress::done;
  }

  Upstream upstream;
  kill_switch::listener watched;
};

} // namespace detail

/// Passes elements and demand on until `stop` is thrown, which it notices between pulls.
inline auto until(kill_switch stop) {
  return stage_operation(
      [stop = std::move(stop)]<class Upstream>(Upstream upstream, run_scope& scope) {
        return detail::switching<Upstream>{std::move(upstream), {stop, scope.waker()}};
      });
}

} // namespace weir
