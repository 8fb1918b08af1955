#pragma once

#include "weir/streams/hop.hpp"
#include "weir/streams/source.hpp"

namespace weir::detail {

/// One run of one worker's flow, in an actor of its own.
template <class In, class Out>
class worker_run {
public:
  worker_run(const flow<In, Out>& work, run_scope& scope)
      : feed_{std::make_shared<feed>(scope.waker())},
        results_{(pipeline{[from = feed_](run_scope& own) {
                             return fed{from, own.waker(), {own.meter(), {stage_kind::hop}}};
                           },
                           ""}
                  | work | hop())
                     .open(scope)} {}

  /// Gives the worker elements from `next`, a pointer or null, for as long as it has demand. A
  /// worker that cannot be reached has none, so nothing is ever blamed for that. Returns true if
  /// it gave any.
  template <std::invocable Next>
  bool supply(Next next) {
    const std::scoped_lock lock{feed_->mutex};
    const std::size_t before = feed_->wanted;
    for (const In* element = nullptr;
         !feed_->ended && feed_->wanted > 0 && (element = next()) != nullptr; --feed_->wanted) {
      feed_->queued.push(In(*element));
    }
    if (feed_->wanted != before) {
      feed_->worker.wake();
    }
    return feed_->wanted != before;
  }

  /// The worker sees the end of its input after the elements that it has.
  void end_input() {
    const std::scoped_lock lock{feed_->mutex};
    feed_->ended = true;
    feed_->worker.wake();
  }

  // Only this side writes `ended`, so it reads it without the lock.
  [[nodiscard]] bool input_is_ended() const noexcept { return feed_->ended; }

  [[nodiscard]] bool wants_more() const {
    const std::scoped_lock lock{feed_->mutex};
    return feed_->wanted > 0 && !feed_->ended;
  }

  [[nodiscard]] bool has_seen_the_end() const {
    const std::scoped_lock lock{feed_->mutex};
    return feed_->end_seen;
  }

  receiving<Out>& results() noexcept { return results_; }

private:
  struct feed {
    explicit feed(waker owner) noexcept : supplier{std::move(owner)} {}

    std::mutex mutex;
    batch<In> queued;
    std::size_t wanted = 0;
    bool ended = false;
    bool end_seen = false;
    waker worker;
    const waker supplier;
  };

  struct fed {
    using value_type = In;

    template <class Emit>
    progress pull(std::size_t demand, Emit&& emit) {
      if (held.empty()) {
        const std::scoped_lock lock{from->mutex};
        held.append(from->queued);
        if (held.empty() && from->ended) {
          from->end_seen = true;
          return progress::done;
        }
        if (held.empty()) {
          from->worker = own;
          if (std::exchange(from->wanted, demand) == 0 && demand > 0) {
            from->supplier.wake();
          }
          meter.pulled(demand, 0, true);
          return demand == 0 ? progress::ready : progress::waiting;
        }
      }
      held.drain(demand, emit);
      return progress::ready;
    }

    std::shared_ptr<feed> from;
    waker own;
    stage_meter meter; // So that the worker is not blamed for the time that it has no work.
    batch<In> held{};
  };

  std::shared_ptr<feed> feed_;
  receiving<Out> results_;
};

} // namespace weir::detail
