#pragma once

#include "weir/streams/detail/audience.hpp"

namespace weir::detail {

/// The stage that is in an audience for as long as it lives.
template <class T>
class listening {
public:
  using value_type = T;

  explicit listening(std::shared_ptr<audience<T>> to) : to_{std::move(to)}, place_{to_->join()} {}
  listening(listening&&) noexcept = default;
  ~listening() {
    if (to_) {
      to_->leave(place_);
    }
  }

  void attach(run_scope& scope) { waker_ = scope.waker(); }

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    const progress state =
        held_.empty() ? to_->take(place_, held_, demand, waker_) : progress::ready;
    held_.drain(demand, emit);
    return state;
  }

private:
  std::shared_ptr<audience<T>> to_;
  typename audience<T>::place place_;
  waker waker_;
  batch<T> held_;
};

/// What all hot streams offer their subscribers.
template <std::copy_constructible T>
class hot_stream {
public:
  /// Each run joins when it starts, and leaves when it ends. It gets the replayed elements, then
  /// all later ones in order, then the end.
  [[nodiscard]] auto source() const {
    return pipeline{[all = audience_](run_scope& scope) {
      listening<T> stage{all};
      stage.attach(scope);
      return stage;
    }};
  }

  /// As `source`, but it joins now, so it misses nothing from now on. It can be run once. Until it
  /// is run or dropped, it counts as a subscriber that asks for nothing.
  [[nodiscard]] single_use<listening<T>> join() const {
    return {listening<T>{audience_}, "the result of join()"};
  }

  [[nodiscard]] std::size_t subscribers() const { return audience_->size(); }

protected:
  hot_stream(const hot_options& options, std::size_t quorum)
      : audience_{std::make_shared<audience<T>>(options, quorum)} {}

  std::shared_ptr<audience<T>> audience_;
};

/// Fails the stream when it goes, unless that has ended.
template <class T>
using feeder_of = membership<audience<T>, &audience<T>::feeder_gone>;

} // namespace weir::detail
