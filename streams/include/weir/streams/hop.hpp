#pragma once

#include "weir/streams/detail/channel.hpp"
#include "weir/streams/detail/single_use.hpp"
#include "weir/streams/run.hpp"

namespace weir {
namespace detail {

/// Runs `work`, which must not throw, in an actor of its own that ends with it.
any_ref spawn_task(context& parent, task<> work);

/// Lets another core run the actor that this one has just woken.
void share_work() noexcept;

/// The terminal that writes a channel.
template <class Upstream>
class sending {
public:
  using element = element_of<Upstream>;

  sending(Upstream upstream, channel<element>& to, run_scope& scope)
      : upstream_{std::move(upstream)}, to_{&to}, waker_{scope.waker()}, meter_{&scope.meter()} {
    if (*meter_) {
      meter_->feeds(to.identity());
    }
  }

  progress advance(std::size_t budget) {
    const std::size_t room = to_->room(waker_);
    progress state = progress::done;
    const auto thrown = guarded([&] { state = filled_.fill(upstream_, std::min(room, budget)); });
    meter_->sent(filled_.size(), room);
    if (!filled_.empty()) {
      to_->put(filled_);
      if (state == progress::ready) {
        share_work();
      }
    }
    if (thrown) {
      thrown->raise();
    }
    return room == 0 && state == progress::ready ? progress::waiting : state;
  }

  void result() const noexcept {}

private:
  Upstream upstream_;
  channel<element>* to_;
  waker waker_;
  run_meter* meter_;
  batch<element> filled_;
};

/// Ends a channel whose producer is dropped, even before it has started.
template <class T>
using channel_writer = membership<channel<T>, &channel<T>::producer_gone>;

/// Runs `upstream` into a channel, and closes that however it ends.
template <source_like Source>
task<> pump(Source upstream, channel_writer<element_of<Source>> to) {
  try {
    co_await drive(std::move(upstream), [&to](auto stage, run_scope& scope) {
      return sending{std::move(stage), *to.share(), scope};
    });
    to->close();
  } catch (...) {
    to->close(std::current_exception());
  }
}

} // namespace detail

/// Runs everything upstream in an actor of its own, and so in parallel with what follows.
/// Elements cross in batches, each sent as soon as upstream has nothing more ready.
inline auto hop() {
  return operation{[]<source_like Source>(Source upstream) {
    return pipeline{[upstream = std::move(upstream)](run_scope& scope) {
      using element = element_of<Source>;
      auto between = std::make_shared<detail::channel<element>>();
      return detail::receiving<element>{
          between, scope,
          scope.spawn(detail::pump(upstream, detail::channel_writer<element>{between}))};
    }};
  }};
}

} // namespace weir
