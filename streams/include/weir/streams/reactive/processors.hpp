#pragma once

#include "weir/streams/reactive/publishers.hpp"

namespace weir {
namespace detail {

error processor_taken();

template <class In, source_like Output>
class flow_processor final : public inbound_subscriber<In, processor<In, element_of<Output>>> {
public:
  flow_processor(context& parent, std::shared_ptr<inbound<In>> input, Output output)
      : flow_processor::inbound_subscriber{std::move(input)}, host_{parent},
        output_{std::make_unique<Output>(std::move(output))} {}

  void subscribe(std::shared_ptr<subscriber<element_of<Output>>> receiver) override {
    receiver = not_null(std::move(receiver), "a subscriber");
    if (!taken_.test_and_set()) {
      publish_in(host_, std::move(*std::exchange(output_, nullptr)), std::move(receiver));
    } else {
      guarded([&] { signaller{receiver}.finish(tl::make_unexpected(processor_taken())); });
    }
  }

private:
  stream_host host_;
  std::unique_ptr<Output> output_;
  std::atomic_flag taken_; // Only picks the one caller who may touch `output_`.
};

/// Reads a processor's output, while a task feeds its input.
template <class T>
struct processing {
  using value_type = T;

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    if (feeding && feeding.done()) {
      static_cast<void>(std::exchange(feeding, {}).take()); // The processor passes a failure on.
    }
    return output.pull(demand, emit);
  }

  task<result<void>> feeding;
  inbound_reader<T> output; // Goes first, so that the processor hears of a cancel as a cancel.
};

} // namespace detail

/// Runs `steps` once, in a new child of `parent`, from when the processor gets its subscriber. A
/// second subscriber is refused through `on_error`. Its input is as for `from_publisher`, and its
/// output as for `to_publisher`.
template <class In, detail::operation_like Flow>
auto to_processor(context& parent, const Flow& steps) {
  auto between = std::make_shared<detail::inbound<In>>();
  auto output = steps(detail::source_from(between));
  using output_type = decltype(output);
  return std::shared_ptr<processor<In, element_of<output_type>>>{
      std::make_shared<detail::flow_processor<In, output_type>>(parent, std::move(between),
                                                                std::move(output))};
}

/// The operator that sends each run through a new processor, the `std::shared_ptr` that `make()`
/// gives. Upstream is pulled as far as that requests, and its output is read as by
/// `from_publisher`.
template <std::copy_constructible Make>
  requires std::invocable<const Make&>
auto from_processor(Make make) {
  return operation{[make = std::move(make)]<source_like Source>(Source upstream) {
    return pipeline{[make, upstream = std::move(upstream)](run_scope& scope) {
      const auto middle = detail::not_null(make(), "a processor");
      auto output = detail::read_from(*middle, scope);
      auto feeding = detail::publish(upstream, detail::signaller<element_of<Source>>{middle});
      scope.start(feeding);
      return detail::processing<element_of<decltype(output)>>{std::move(feeding),
                                                              std::move(output)};
    }};
  }};
}

} // namespace weir
