#pragma once

#include "weir/streams/detail/inbound.hpp"
#include "weir/streams/detail/signalling.hpp"

namespace weir {
namespace detail {

template <source_like Source>
task<> feed_subscriber(Source upstream, std::shared_ptr<subscriber<element_of<Source>>> receiver) {
  value_or_raise(co_await publish(std::move(upstream), signaller{std::move(receiver)}));
}

} // namespace detail

/// A sink that is running, and waits for a publisher.
template <class T, class Result>
struct subscribed_sink {
  std::shared_ptr<subscriber<T>> input;
  future<Result> outcome;
};

/// Runs `sink` once, in a new child of `parent`, on what `input` is given. Demand and bounds are as
/// for `from_publisher`. A sink that ends early cancels the subscription.
template <class T, detail::operation_like Sink>
auto to_subscriber(context& parent, const Sink& sink) {
  auto between = std::make_shared<detail::inbound<T>>();
  auto work = sink(detail::source_from(between));
  using result_type = awaited_t<decltype(work)>;
  const detail::stream_host host{parent};
  auto [done, outcome] = host.make_promise<result_type>();
  host.run(detail::fulfil_later(std::move(done), std::move(work)));
  return subscribed_sink<T, result_type>{
      std::make_shared<detail::inbound_subscriber<T>>(std::move(between)), std::move(outcome)};
}

/// The sink that pulls as far as `receiver` has requested, with no buffer. Its task ends with the
/// stream or a cancel, and throws the stream's failure after `on_error` has had it. Cancelling the
/// task gives `on_error` an `errc::stopped`.
template <class Subscriber>
auto from_subscriber(std::shared_ptr<Subscriber> receiver) {
  return operation{
      [receiver = detail::not_null(std::move(receiver), "a subscriber")](auto upstream) {
        static_assert(std::derived_from<Subscriber, subscriber<element_of<decltype(upstream)>>>,
                      "weir: this is not a subscriber of the stream's elements.");
        return detail::feed_subscriber(std::move(upstream), receiver);
      }};
}

} // namespace weir
