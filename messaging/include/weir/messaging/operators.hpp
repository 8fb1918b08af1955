#pragma once

#include "weir/messaging/detail/results.hpp"
#include "weir/streams/steps.hpp"
#include "weir/streams/windows.hpp"

// Operators for streams of messages, which keep account of every one. An ordinary operator that
// drops a message, such as `filter`, refuses it.
namespace weir::messaging {

/// Replaces each payload with `change(payload)`.
template <std::copy_constructible Change>
auto map_payloads(Change change) {
  return map([change = std::move(change)](auto each) mutable {
    auto changed = std::invoke(change, std::move(each.payload));
    return std::move(each).with(std::move(changed));
  });
}

/// Acknowledges and drops the messages whose payloads do not pass.
template <std::copy_constructible Keep>
auto filter_payloads(Keep keep) {
  return filter_map([keep = std::move(keep)]<class T>(message<T> each) mutable {
    if (std::invoke(keep, std::as_const(each.payload))) {
      return std::optional{std::move(each)};
    }
    each.ack();
    return std::optional<message<T>>{};
  });
}

/// Makes a message of each item of the vector that `spread(payload)` gives.
template <std::copy_constructible Spread>
auto expand_payloads(Spread spread) {
  return expand([spread = std::move(spread)](auto each) mutable {
    auto items = std::invoke(spread, std::move(each.payload));
    std::vector<message<typename decltype(items)::value_type>> made;
    detail::add_results(std::move(items), each, each.receipt, made);
    return made;
  });
}

/// As `chunk_within`, giving one message of a vector of payloads. Its answer goes to them all.
inline auto batch_payloads(duration length, chunk_options options = {}) {
  return chunk_within(length, options) | map([]<class T>(std::vector<message<T>> parts) {
           std::vector<T> payloads;
           std::vector<receipt> duties;
           for (message<T>& each : parts) {
             payloads.push_back(std::move(each.payload));
             duties.push_back(std::move(each.receipt));
           }
           return message{std::move(payloads), {}, receipt::joining(std::move(duties))};
         });
}

} // namespace weir::messaging
