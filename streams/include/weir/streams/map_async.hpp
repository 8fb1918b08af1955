#pragma once

#include "weir/streams/detail/call_set.hpp"

#include <algorithm>

// Each of these replaces an element with what `co_await change(element)` gives, or with
// `std::monostate` if that is nothing. The calls run inside the stream's actor, and may take the
// element by reference. A call holds one of the `slots` until its result is emitted, and upstream
// is asked only for free slots. A call that fails fails the stream in its turn, and cancels the
// others; a failure of upstream follows the calls under way.
namespace weir {
namespace detail {

template <call_order Order, class Upstream, class Change, class Lanes>
class mapping_async {
  using calls = call_set<Order, element_of<Upstream>, Change, Lanes>;

public:
  using value_type = stored<typename calls::outcome>;

  mapping_async(Upstream upstream, std::size_t slots, Change change, Lanes lanes, run_scope& scope)
      : in_{std::move(upstream)}, slots_{slots},
        calls_{std::make_unique<calls>(std::move(change), std::move(lanes), scope)} {}

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    outlet out{demand, emit};
    calls_->emit_results(out);
    progress state = progress::ready;
    do {
      const std::size_t wanted = demand == 0 ? 0 : free_slots();
      demand -= std::min(demand, wanted);
      state = in_.pull(wanted, out, [&](element_of<Upstream>&& element) {
        calls_->add(std::move(element), out);
        return true;
      });
    } while (state == progress::ready && std::min({demand, out.room(), free_slots()}) > 0);
    if (in_.ended() && calls_->size() == 0) {
      return in_.finish();
    }
    return ready_if(calls_->has_result() || (state == progress::ready && free_slots() > 0));
  }

private:
  [[nodiscard]] std::size_t free_slots() const noexcept { return slots_ - calls_->size(); }

  inlet<Upstream> in_;
  std::size_t slots_;
  std::unique_ptr<calls> calls_;
};

template <call_order Order, class Change, class Lanes = no_lanes>
auto mapped_async(std::size_t slots, Change change, Lanes lanes = {}, operator_name name = {}) {
  expect_at_least_one(slots, "the number of calls under way");
  auto wrap = [slots, lanes = std::move(lanes)](auto upstream, Change own, run_scope& scope) {
    return mapping_async<Order, decltype(upstream), Change, Lanes>{std::move(upstream), slots,
                                                                   std::move(own), lanes, scope};
  };
  return calling_operation(std::move(change), std::move(wrap), name);
}

} // namespace detail

/// Gives the results in the order of the elements.
template <std::copy_constructible Change>
auto map_async(std::size_t slots, Change change) {
  return detail::mapped_async<detail::call_order::arrival>(slots, std::move(change));
}

/// Gives each result as soon as it is there.
template <std::copy_constructible Change>
auto map_async_unordered(std::size_t slots, Change change) {
  return detail::mapped_async<detail::call_order::completion>(slots, std::move(change));
}

/// Elements with the same `key(element)` are called one at a time and keep their order; others
/// overtake them. One that waits for its key holds a slot.
template <std::copy_constructible Key, std::copy_constructible Change>
auto map_async_by_key(std::size_t slots, Key key, Change change) {
  return detail::mapped_async<detail::call_order::completion>(
      slots, std::move(change), detail::lanes_by<Key>{std::move(key)});
}

/// Replaces each element with `actor`'s reply to it, in order. A failed ask fails the stream.
template <class Protocol>
auto ask(ref<Protocol> actor, std::size_t slots = 2, duration timeout = default_ask_timeout) {
  return map_async(slots, [actor = std::move(actor), timeout](auto element) {
    return actor.ask(std::move(element), timeout);
  });
}

} // namespace weir
