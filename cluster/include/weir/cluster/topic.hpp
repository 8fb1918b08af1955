#pragma once

#include "weir/cluster/detail/topic_relay.hpp"

namespace weir {

class cluster;

/// A subscriber that falls this far behind fails, so it neither holds publishers up nor misses
/// messages unawares.
inline constexpr buffer_options default_topic_buffer{.elements = 65'536,
                                                     .when_full = buffer_overflow::fail};

/// Publish and subscribe across a cluster. Each subscriber gets each publisher's messages in order
/// and at most once. It is only a name, so it is cheap to make and any thread may use it.
template <wire_message T>
class cluster_topic {
public:
  /// Tells a copy to each subscriber, without waiting.
  void publish(const T& message) const {
    site_.publish(&unpack, [&] { return detail::seal(message); });
  }

  /// As `publish`, but waits while a subscribing member has no room. Cancelling the wait leaves the
  /// message unsent to those members.
  task<> send(T message) const {
    return detail::topic_site::send(
        site_, &unpack, [message = std::move(message)] { return detail::seal(message); });
  }

  /// Finishes once every member knows of the subscription, or has had 5/3 of a lease to learn of
  /// it. The source has all that is published from then on, and holds `slack` of it for a consumer
  /// that is late or slow. It can be run once, and the subscription ends when it does or is
  /// dropped.
  task<source<T>> subscribe(buffer_options slack = default_topic_buffer) const {
    detail::check(slack);
    return join(site_, slack);
  }

private:
  friend cluster;

  explicit cluster_topic(detail::topic_site site) noexcept : site_{std::move(site)} {}

  static any_ref unpack(const node& self, const v1::ActorRef& packed) {
    return self.unpack<protocol<void(T)>>(packed);
  }

  static task<source<T>> join(detail::topic_site site, buffer_options slack) {
    const auto relay = detail::topic_relay<T>::at(site);
    detail::topic_subscription<T> seated{relay, slack};
    co_await relay->listing.announce();
    co_return detail::single_use<detail::topic_subscription<T>>{std::move(seated),
                                                                "a subscription"};
  }

  detail::topic_site site_;
};

} // namespace weir
