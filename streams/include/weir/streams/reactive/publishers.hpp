#pragma once

#include "weir/streams/detail/inbound.hpp"
#include "weir/streams/detail/signalling.hpp"

namespace weir {
namespace detail {

template <source_like Source>
class source_publisher final : public publisher<element_of<Source>> {
public:
  source_publisher(context& parent, Source recipe) : host_{parent}, recipe_{std::move(recipe)} {}

  void subscribe(std::shared_ptr<subscriber<element_of<Source>>> receiver) override {
    publish_in(host_, recipe_, std::move(receiver));
  }

private:
  stream_host host_;
  Source recipe_;
};

template <class T>
inbound_reader<T> read_from(publisher<T>& upstream, run_scope& scope) {
  auto between = std::make_shared<inbound<T>>();
  inbound_reader<T> stage{between};
  stage.attach(scope);
  upstream.subscribe(std::make_shared<inbound_subscriber<T>>(std::move(between)));
  return stage;
}

} // namespace detail

/// Gives each subscriber a fresh run of `recipe` in a new child of `parent`, pulled as far as it
/// has requested and with no buffer. `on_subscribe` comes before `subscribe` returns, and the other
/// signals from that child. If `parent` stops, the streams fail with `errc::stopped`.
template <source_like Source>
std::shared_ptr<publisher<element_of<Source>>> to_publisher(context& parent, Source recipe) {
  return std::make_shared<detail::source_publisher<Source>>(parent, std::move(recipe));
}

/// The source that subscribes to `upstream` for each run. From the first demand it requests ahead
/// as a `hop` does, within the same bounds. A publisher that sends more than was requested, or
/// drops its subscriber with no terminal signal, fails the stream.
template <class Publisher>
  requires std::derived_from<Publisher, publisher<element_of<Publisher>>>
auto from_publisher(std::shared_ptr<Publisher> upstream) {
  return pipeline{[upstream = detail::not_null(std::move(upstream), "a publisher")](
                      run_scope& scope) { return detail::read_from(*upstream, scope); }};
}

} // namespace weir
