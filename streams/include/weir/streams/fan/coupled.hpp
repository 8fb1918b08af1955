#pragma once

#include "weir/streams/detail/branch.hpp"

namespace weir {
namespace detail {

/// Only its end is used. The sink that reads it may be in another actor.
using end_signal = channel<std::monostate>;

/// Upstream, until a signal ends it.
template <class Upstream>
struct ending_with {
  using value_type = element_of<Upstream>;

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    if (signal.pull(0, [](std::monostate) { return true; }) == progress::done) {
      return progress::done;
    }
    return upstream.pull(demand, emit);
  }

  Upstream upstream;
  receiving<std::monostate> signal;
};

template <class Output, class Result>
class coupling {
public:
  using value_type = element_of<Output>;

  coupling(Output output, task<Result> input, std::shared_ptr<end_signal> signal, run_scope& scope)
      : output_{std::move(output)}, input_{std::move(input)}, signal_{std::move(signal)} {
    scope.start(input_);
  }

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    if (output_ && !input_.done()) {
      const auto state = try_pull(*output_, demand, emit);
      if (state && *state != progress::done) {
        return *state;
      }
      output_.reset();
      if (!state) {
        failure_ = exception_of(state.error());
      }
      signal_->close(failure_);
    }
    if (!input_.done()) {
      return progress::waiting;
    }
    if (failure_) {
      std::rethrow_exception(failure_);
    }
    raise_if_failed(input_);
    return progress::done;
  }

private:
  std::optional<Output> output_;
  task<Result> input_;
  std::shared_ptr<end_signal> signal_;
  std::exception_ptr failure_;
};

} // namespace detail

/// The flow whose input goes to `input` and whose output comes from `output`, each at its own
/// demand and with no buffer. They end together. When `input` ends or fails, so does the output.
/// When `output` ends or fails, `input` sees the same end, upstream is cancelled, and the flow ends
/// once `input` has finished. A cancel cancels both.
template <detail::operation_like Sink, source_like Output>
auto coupled(Sink input, Output output) {
  return operation{[input = std::move(input), output = std::move(output)](auto upstream) {
    return pipeline{[input, output, upstream = std::move(upstream)](run_scope& scope) {
      auto signal = std::make_shared<detail::end_signal>();
      auto fed = input(pipeline{[upstream, signal](run_scope& own) {
        return detail::ending_with<stage_of<decltype(upstream)>>{upstream.open(own), {signal, own}};
      }});
      return detail::coupling{output.open(scope), detail::as_task(std::move(fed)), signal, scope};
    }};
  }};
}

} // namespace weir
