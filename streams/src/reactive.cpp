#include "weir/streams/reactive.hpp"

#include <fmt/core.h>

namespace weir::detail {

void demand_ledger::request(std::int64_t count) noexcept {
  const std::scoped_lock lock{mutex_};
  if (count > 0) {
    add(count);
  } else {
    refused_ = count;
  }
  stream_.wake();
}

void demand_ledger::cancel() noexcept {
  const std::scoped_lock lock{mutex_};
  cancelled_ = true;
  stream_.wake();
}

void demand_ledger::attach(const waker& stream) {
  const std::scoped_lock lock{mutex_};
  stream_ = stream;
}

std::size_t demand_ledger::take(std::size_t most, std::size_t unused) {
  const std::scoped_lock lock{mutex_};
  if (refused_) {
    throw error{errc::invalid_argument,
                fmt::format("a subscriber requested {} elements, but must request at least 1 "
                            "(Reactive Streams rule 3.9)",
                            *refused_)};
  }
  add(static_cast<std::int64_t>(unused));
  const std::size_t taken = std::min(most, static_cast<std::size_t>(demand_));
  if (demand_ != unbounded_demand) {
    demand_ -= static_cast<std::int64_t>(taken);
  }
  return taken;
}

void demand_ledger::add(std::int64_t count) noexcept {
  demand_ += std::min(count, unbounded_demand - demand_);
}

task<> ignoring_outcome(task<result<void>> stream) {
  static_cast<void>(co_await std::move(stream));
}

void throw_null(const char* what) {
  throw error{errc::invalid_argument, fmt::format("{} must not be null", what)};
}

error publisher_stopped() {
  return {errc::stopped, "the actor or task that fed this subscriber has stopped"};
}

error publisher_vanished() {
  return {errc::broken_promise, "a subscriber was dropped before on_complete or on_error"};
}

error publisher_overran() {
  return {errc::limit_exceeded,
          "a publisher sent more elements than were requested (Reactive Streams rule 1.1)"};
}

error processor_taken() {
  return {errc::invalid_argument,
          "this processor has had its one subscriber; to share it, use a broadcast_hub"};
}

} // namespace weir::detail
