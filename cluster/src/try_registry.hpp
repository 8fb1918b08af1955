#pragma once

#include "core.hpp"

#include "weir/actors/when.hpp"

namespace weir::detail {

/// For the agent. Gives nothing, after a pause, if the call should be tried again, and stops the
/// agent if it never can succeed.
template <class T>
task<std::optional<T>> try_registry(cluster_core& core, task<T> request) {
  auto outcome = co_await attempt(std::move(request));
  if (outcome) {
    co_return std::move(*outcome);
  }
  core.note_trouble(outcome.error());
  if (outcome.error().code() == errc::invalid_argument) {
    this_actor().stop(outcome.error());
  }
  co_await sleep(lease_times{core.options.lease}.retry);
  co_return std::nullopt;
}

} // namespace weir::detail
