#pragma once

#include "weir/cluster/detail/topic_seats.hpp"
#include "weir/cluster/detail/topic_site.hpp"
#include "weir/streams/detail/single_use.hpp"

namespace weir::detail {

template <class T>
class topic_feeder {
public:
  using protocol = weir::protocol<void(T)>;

  explicit topic_feeder(std::shared_ptr<topic_seats<T>> to) noexcept : seats_{std::move(to)} {}
  ~topic_feeder() { seats_->close({errc::stopped, "this member has left its cluster"}); }

  future<> on(const T& message) { return seats_->deliver(message); }

private:
  std::shared_ptr<topic_seats<T>> seats_;
};

template <class T>
inline constexpr std::string_view type_name<topic_feeder<T>> = "topic";

/// Takes a topic's messages once for a member, and gives them to its subscribers there, who hold
/// it.
template <class T>
struct topic_relay {
  explicit topic_relay(const topic_site& site)
      : feeder{site.parent().spawn<topic_feeder<T>>(seats)},
        listing{site, feeder, site.self().pack(feeder)} {}

  static std::shared_ptr<topic_relay> at(const topic_site& site) {
    return std::static_pointer_cast<topic_relay>(
        site.relay(typeid(T), [&] { return std::make_shared<topic_relay>(site); }));
  }

  std::shared_ptr<topic_seats<T>> seats = std::make_shared<topic_seats<T>>();
  receiver<T> feeder;
  topic_listing listing;
};

/// The stage that is subscribed for as long as it lives.
template <class T>
class topic_subscription {
public:
  using value_type = T;

  topic_subscription(std::shared_ptr<topic_relay<T>> to, const buffer_options& slack)
      : to_{std::move(to)}, place_{to_->seats->join(slack)} {}
  topic_subscription(topic_subscription&&) noexcept = default;
  ~topic_subscription() {
    if (to_) {
      to_->seats->leave(place_);
    }
  }

  void attach(run_scope& scope) { waker_ = scope.waker(); }

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    const progress state =
        held_.empty() ? to_->seats->take(place_, held_, demand, waker_) : progress::ready;
    held_.drain(demand, emit);
    return state;
  }

private:
  std::shared_ptr<topic_relay<T>> to_;
  typename topic_seats<T>::place place_;
  waker waker_;
  batch<T> held_;
};

} // namespace weir::detail
