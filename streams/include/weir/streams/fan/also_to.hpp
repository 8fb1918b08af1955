#pragma once

#include "weir/streams/detail/branch.hpp"

namespace weir {
namespace detail {

template <class Upstream, class Sink>
class copying_aside {
public:
  using value_type = element_of<Upstream>;
  static_assert(std::copy_constructible<value_type>,
                "weir: also_to must copy the stream's elements.");

  copying_aside(Upstream upstream, const Sink& sink, run_scope& scope)
      : upstream_{std::move(upstream)}, branch_{scope}, side_{as_task(sink(branch_.source()))} {
    scope.start(side_);
  }

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    const progress state = held_.empty() && upstream_ ? refill(demand) : progress::ready;
    if (!failure_) {
      raise_if_failed(side_);
    }
    // The side goes first, so that a cancel cannot keep from it what downstream has seen.
    if (!side_.done() && !(upstream_ && branch_.caught_up())) {
      return progress::waiting;
    }
    held_.drain(demand, emit);
    if (!held_.empty() || upstream_) {
      return held_.empty() ? state : progress::ready;
    }
    if (failure_) {
      std::rethrow_exception(failure_);
    }
    return progress::done;
  }

private:
  progress refill(std::size_t demand) {
    progress state = progress::done;
    try {
      state = upstream_->pull(std::min(demand, max_held), [this](value_type&& element) {
        branch_.staged().push(value_type(element));
        held_.push(std::move(element));
        return held_.bytes() < max_batch_bytes && !slice_over();
      });
    } catch (...) {
      failure_ = std::current_exception();
    }
    branch_.flush();
    if (state == progress::done) {
      branch_.close(failure_);
      upstream_.reset();
    }
    return state;
  }

  static constexpr std::size_t max_held = 4096;

  std::optional<Upstream> upstream_;
  branch_writer<value_type> branch_;
  task<awaited_t<std::invoke_result_t<const Sink&, branch<value_type>>>> side_;
  batch<value_type> held_;
  std::exception_ptr failure_;
};

} // namespace detail

/// Passes each element on once `side` has taken a copy, so the slower of the two sets the pace. It
/// holds what was demanded, up to 4,096 elements or 256 KiB. The end waits for `side` to finish,
/// and a cancel cancels it. If `side` fails, so does the stream; if it ends early, the stream goes
/// on.
template <detail::operation_like Sink>
auto also_to(Sink side) {
  return stage_operation([side = std::move(side)](auto upstream, run_scope& scope) {
    return detail::copying_aside{std::move(upstream), side, scope};
  });
}

} // namespace weir
