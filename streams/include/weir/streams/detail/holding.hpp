#pragma once

#include "weir/streams/detail/ports.hpp"

#include <algorithm>

// The stage of every operator that holds elements back. What differs is its `Store`:
//
//     using value_type = ...;
//     static constexpr bool timed;                // whether it needs the time
//     std::size_t room() const;                   // how many more it takes
//     void put(Element&&, time_point now);
//     bool empty() const;
//     time_point due(bool upstream_ended) const;  // when the next may leave, if it is not empty
//     value_type take();
namespace weir::detail {

inline constexpr time_point at_once = time_point::min();

/// Stands for the `duration` of a store that has none.
struct untimed {};

template <class Upstream, class Store>
class holding_back {
public:
  using value_type = typename Store::value_type;

  holding_back(Upstream upstream, Store store, run_scope& scope)
      : in_{std::move(upstream)}, store_{std::move(store)}, scope_{&scope} {}

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    outlet out{demand, emit};
    release(out, clock());
    // It reads ahead only when downstream wants nothing, so a consumer that keeps up loses nothing.
    const std::size_t wanted = std::min(demand == 0 ? read_ahead : out.room(), store_.room());
    const progress state = in_.pull(wanted, out, [&](element_of<Upstream>&& element) {
      const time_point moment = clock();
      if constexpr (Store::timed) {
        release(out, moment);
      }
      store_.put(std::move(element), moment);
      release(out, moment);
      return store_.room() > 0 && (demand == 0 || out.room() > 0);
    });
    const time_point moment = clock();
    release(out, moment);
    if constexpr (requires { store_.show(scope_->meter()); }) {
      store_.show(scope_->meter());
    }
    if (in_.ended() && store_.empty()) {
      return in_.finish();
    }
    const bool can_take = state == progress::ready && store_.room() > 0;
    if (can_take) {
      scope_->wake_soon(); // Downstream may have no more demand, and so no reason to pull.
    }
    if (due() > moment) {
      scope_->wake_at(due());
    }
    return ready_if(can_take || due() <= moment);
  }

private:
  /// The work of a pull with no demand.
  static constexpr std::size_t read_ahead = 256;

  static time_point clock() { return Store::timed ? now() : at_once; }

  [[nodiscard]] time_point due() const { return store_.empty() ? never : store_.due(in_.ended()); }

  template <class Emit>
  void release(outlet<Emit>& out, time_point moment) {
    while (out.room() > 0 && due() <= moment) {
      out(store_.take());
    }
  }

  inlet<Upstream> in_;
  Store store_;
  run_scope* scope_;
};

/// The operator that holds elements in a `Store<Element, Settings...>{settings...}`.
template <template <class...> class Store, class... Settings>
auto held_in(operator_name name, Settings... settings) {
  return stage_operation(
      [settings...]<class Upstream>(Upstream upstream, run_scope& scope) {
        return holding_back{std::move(upstream),
                            Store<element_of<Upstream>, Settings...>{settings...}, scope};
      },
      name);
}

template <class T>
T take_from(std::optional<T>& held) {
  T taken = std::move(*held);
  held.reset();
  return taken;
}

} // namespace weir::detail
