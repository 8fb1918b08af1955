#pragma once

#include "weir/streams/detail/listening.hpp"
#include "weir/streams/run.hpp"

namespace weir {
namespace detail {

[[noreturn]] void throw_hub_has_feeder();

/// The terminal that feeds an audience.
template <class Upstream, class T>
class broadcasting {
public:
  broadcasting(Upstream upstream, feeder_of<T> to, run_scope& scope)
      : upstream_{std::move(upstream)}, to_{std::move(to)}, waker_{scope.waker()} {}

  progress advance(std::size_t budget) {
    const std::size_t room = to_->put(staged_, waker_);
    if (!staged_.empty()) {
      return ready_if(room > 0);
    }
    if (end_) {
      to_->close(*end_);
      return progress::done;
    }
    progress state = progress::done;
    const auto thrown = guarded([&] { state = staged_.fill(upstream_, std::min(room, budget)); });
    if (state == progress::done) {
      end_ = thrown ? tl::make_unexpected(*thrown) : weir::result<void>{};
    }
    return ready_if(end_ || !staged_.empty() || (room > 0 && state == progress::ready));
  }

  void result() const { value_or_raise(*end_); }

private:
  Upstream upstream_;
  feeder_of<T> to_;
  waker waker_;
  batch<T> staged_;
  std::optional<weir::result<void>> end_;
};

} // namespace detail

/// One stream, shared by subscribers that come and go, at the pace of the slowest. It is a handle:
/// cheap to copy, and any thread may use it. If the stream that feeds it is cancelled, or the last
/// copy goes before one starts, the subscribers fail with `errc::stopped`.
template <std::copy_constructible T>
class broadcast_hub : public detail::hot_stream<T> {
public:
  /// Nothing is pulled until `wait_for` subscribers have joined, nor later while there are none.
  /// With 0, the stream runs whether or not anyone listens.
  explicit broadcast_hub(const hot_options& options = {}, std::size_t wait_for = 1)
      : detail::hot_stream<T>{options, wait_for},
        entrance_{std::make_shared<entrance>(this->audience_)} {}

  /// Feeds the hub, and ends it as the stream ends. Only one stream may; merge several first.
  [[nodiscard]] auto sink() const {
    return terminal_operation(
        [way = entrance_]<class Upstream>(Upstream upstream, run_scope& scope) {
          static_assert(std::same_as<element_of<Upstream>, T>,
                        "weir: the stream's elements are not the hub's.");
          if (way->taken.test_and_set()) {
            detail::throw_hub_has_feeder();
          }
          return detail::broadcasting<Upstream, T>{std::move(upstream), std::move(way->to), scope};
        });
  }

private:
  struct entrance {
    explicit entrance(std::shared_ptr<detail::audience<T>> all) : to{std::move(all)} {}

    detail::feeder_of<T> to;
    std::atomic_flag taken; // Only picks the one caller who may touch `to`.
  };

  std::shared_ptr<entrance> entrance_;
};

} // namespace weir
