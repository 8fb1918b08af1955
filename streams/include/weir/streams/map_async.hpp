#pragma once

#include "weir/streams/pipeline.hpp"

#include <deque>

namespace weir {
namespace detail {

template <class Upstream, class Change>
class mapping_in_order {
public:
  using value_type = eventual_result_t<Change&, element_of<Upstream>>;

  mapping_in_order(Upstream upstream, std::size_t slots, Change change, run_scope& scope)
      : upstream_{std::move(upstream)}, slots_{slots}, scope_{&scope},
        change_{std::make_unique<Change>(std::move(change))} {}

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    progress upstream_state = ended_ ? progress::done : progress::waiting;
    if (!ended_ && running_.size() < slots_) {
      const auto pulled = try_pull(upstream_, demand == 0 ? 0 : slots_ - running_.size(),
                                   [&](element_of<Upstream>&& element) {
                                     scope_->start(running_.emplace_back(
                                         call_as_task(std::ref(*change_), std::move(element))));
                                     return true;
                                   });
      upstream_state = pulled.value_or(progress::done);
      ended_ = upstream_state == progress::done;
      if (!pulled) {
        failure_ = pulled.error();
      }
    }
    bool emitted = false;
    for (bool more = true; more && demand > 0 && first_is_done(); --demand) {
      auto finished = std::move(running_.front());
      running_.pop_front();
      emitted = true;
      more = emit(finished.take());
    }
    if (ended_ && running_.empty()) {
      if (failure_) {
        failure_->raise();
      }
      return progress::done;
    }
    const bool can_start = upstream_state == progress::ready && running_.size() < slots_;
    return emitted || can_start || first_is_done() ? progress::ready : progress::waiting;
  }

private:
  [[nodiscard]] bool first_is_done() const noexcept {
    return !running_.empty() && running_.front().done();
  }

  Upstream upstream_;
  std::size_t slots_;
  run_scope* scope_;
  std::unique_ptr<Change> change_; // The running calls point to it.
  std::deque<task<value_type>> running_;
  bool ended_ = false;
  std::optional<error> failure_;
};

void expect_at_least_one(std::size_t count, const char* what);

} // namespace detail

/// Replaces each element with what `co_await change(element)` gives, in order, with up to `slots`
/// calls under way.
template <std::copy_constructible Change>
auto map_async(std::size_t slots, Change change) {
  detail::expect_at_least_one(slots, "the number of calls under way");
  return stage_operation([slots, change = std::move(change)](auto upstream, run_scope& scope) {
    return detail::mapping_in_order{std::move(upstream), slots, change, scope};
  });
}

/// Replaces each element with `actor`'s reply to it. A failed ask fails the stream.
template <class Protocol>
auto ask(ref<Protocol> actor, std::size_t slots = 2, duration timeout = default_ask_timeout) {
  return map_async(slots, [actor = std::move(actor), timeout](auto element) {
    return actor.ask(std::move(element), timeout);
  });
}

} // namespace weir
