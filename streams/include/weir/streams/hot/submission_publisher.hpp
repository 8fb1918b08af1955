#pragma once

#include "weir/streams/detail/listening.hpp"
#include "weir/streams/detail/signalling.hpp"

namespace weir {

/// A hot stream that any thread feeds, with a bounded buffer for each subscriber. An element goes
/// to those who are subscribed at that moment: with none, it is only kept for replay. Destroying it
/// without `close` fails its subscribers with `errc::stopped`, after their elements.
template <std::copy_constructible T>
class submission_publisher final : public publisher<T>, public detail::hot_stream<T> {
public:
  /// Each subscriber is signalled from a new child of `parent`.
  explicit submission_publisher(context& parent, const hot_options& options = {})
      : detail::hot_stream<T>{options, 0}, host_{parent}, to_{this->audience_} {}

  /// Gives `element` to every subscriber once all have room, in order with earlier submits. Use
  /// `co_await` in an actor and `get()` on a thread. Cancelling the wait leaves it unsent.
  future<> submit(T element) { return to_->submit(std::move(element), host_); }

  /// Gives `element` to those that have room now, and returns how many did not. It never waits.
  [[nodiscard]] std::size_t offer(T element) { return to_->offer(std::move(element)); }

  /// Ends the stream after all that was submitted. `submit` and `offer` then throw `errc::stopped`.
  void close() noexcept { to_->close({}); }

  /// As `close`, ending with `reason`.
  void fail(error reason) noexcept { to_->close(tl::make_unexpected(std::move(reason))); }

  /// `receiver` has joined by the time this returns.
  void subscribe(std::shared_ptr<subscriber<T>> receiver) override {
    detail::publish_in(host_, this->join(), std::move(receiver));
  }

private:
  detail::stream_host host_;
  detail::feeder_of<T> to_;
};

} // namespace weir
