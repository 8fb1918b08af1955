#pragma once

#include "weir/messaging/detail/ends.hpp"
#include "weir/messaging/detail/results.hpp"
#include "weir/messaging/handler_options.hpp"
#include "weir/streams/steps.hpp"

namespace weir::messaging::detail {

/// The handling of one message, not yet begun.
struct job {
  metadata about;
  task<> work;
};

/// Runs up to `concurrency` at once, and those of one key in order.
task<> run_jobs(source<job> jobs, std::size_t concurrency);

/// Calls a function with each message of a queue. `out` is null for a consumer.
template <handler_function Function>
class handler {
  using traits = signature<Function>;
  using input = message<typename traits::in>;
  using batch = outbox<typename traits::out>;
  static constexpr bool has_results = !std::is_void_v<typename traits::result>;

public:
  handler(Function function, handler_options options, channel& in, queue_base& from, channel* out)
      : function_{std::move(function)}, options_{options}, in_{in},
        from_{static_cast<queue<typename traits::in>&>(from)}, out_{out} {}

  task<> run([[maybe_unused]] const std::shared_ptr<keeper>& kept_by) {
    const auto as_jobs = [this](auto messages) {
      return run_jobs(std::move(messages)
                          | map([this](input each) { return job{each, handle(std::move(each))}; }),
                      options_.concurrency);
    };
    if constexpr (traits::manual) {
      return as_jobs(lent_from(from_, kept_by));
    } else if constexpr (traits::awaits) {
      return as_jobs(pipeline{
          [this](run_scope& scope) { return reading<typename traits::in>{&from_, &scope}; }});
    } else {
      return run_plain();
    }
  }

private:
  /// A function that does not await needs a coroutine only for a message that fails.
  task<> run_plain() {
    run_scope scope;
    batch made{out_};
    weir::detail::pace speed;
    for (progress state; (state = from_.refill(scope.waker())) != progress::done;) {
      if (state == progress::waiting) {
        co_await scope.woken();
        continue;
      }
      input* current = nullptr;
      receipt duty;
      auto failure = weir::detail::guarded([&] { call_each(current, duty, made); });
      if (!flush(made)) {
        co_await out_->entry().room();
      }
      if (failure) {
        co_await persist(*current, std::move(duty), std::move(failure));
      } else if (speed.should_yield()) {
        co_await yield();
      }
    }
  }

  /// If it throws, `current` is the message that failed and `duty` its receipt.
  void call_each(input*& current, receipt& duty, batch& made) {
    if constexpr (!has_results && encodable<typename traits::in>) {
      if (options_.ack == acknowledge::after && consume_records(current, duty, made)) {
        return;
      }
    }
    while ((current = from_.next()) != nullptr) {
      duty = take_duty(*current);
      call_in_trace(*current, duty, made);
      if (weir::detail::slice_over() || made.full() || made.size() >= in_.capacity) {
        return;
      }
    }
  }

  /// A connector's records need no receipts here: those of one time slice are acknowledged
  /// together. Gives false if there are none, or if the first cannot be decoded.
  bool consume_records(input*& current, receipt& duty, batch& made) {
    record_batch& records = from_.records;
    std::size_t done = 0;
    try {
      for (bool more = true; more && done < records.size() && !from_.closed(); ++done) {
        current = nullptr;
        current = &from_.peek(done);
        call_in_trace(*current, duty, made);
        more = !weir::detail::slice_over();
      }
    } catch (...) {
      if (current != nullptr) {
        records.take(done).ack();
        duty = records.take_receipt();
        throw;
      }
    }
    records.take(done).ack();
    return done > 0;
  }

  void call_in_trace(input& current, receipt& duty, batch& made) {
    if (current.has_metadata()) {
      with_trace(trace_of(current), [&] { call(current, duty, made); });
    } else {
      call(current, duty, made);
    }
  }

  task<> handle(input current) {
    if constexpr (traits::manual) {
      // This share lets an exception be the reason, where the message itself is only dropped.
      receipt duty = current.receipt.share();
      try {
        co_await in_trace_of(current, attempt_once(current, duty));
      } catch (...) {
        duty.nack(error::from(std::current_exception()));
      }
    } else {
      co_await persist(current, take_duty(current), {});
    }
  }

  /// Calls until it succeeds or gives up. `failure` is that of a first attempt, if one was made.
  task<> persist(input& current, receipt duty, std::optional<error> failure) {
    for (std::size_t made = failure ? 1 : 0; made < in_.attempts; ++made) {
      if (failure) {
        co_await sleep(in_.retry_delay(made));
      }
      if (from_.closed()) {
        co_return duty.nack(from_.reason());
      }
      try {
        co_return co_await in_trace_of(current, attempt_once(current, duty));
      } catch (...) {
        failure = error::from(std::current_exception());
      }
    }
    current.receipt = std::move(duty);
    in_.give_up(current, *failure, &from_);
    if (in_.dead_letters != nullptr) {
      co_await in_.dead_letters->entry().room();
    }
  }

  task<> attempt_once(input& current, receipt& duty) {
    batch made{out_};
    if constexpr (!traits::awaits) {
      call(current, duty, made);
    } else if constexpr (has_results) {
      metadata about = current;
      add_results(co_await function_(argument(current)), about, duty, made);
    } else {
      co_await function_(argument(current));
      duty.ack();
    }
    if (!flush(made)) {
      co_await out_->entry().room();
    }
  }

  void call(input& current, receipt& duty, [[maybe_unused]] batch& made) {
    if constexpr (!has_results) {
      function_(argument(current));
      duty.ack();
    } else if constexpr (traits::manual) {
      metadata about = current;
      add_results(function_(argument(current)), about, duty, made);
    } else {
      add_results(function_(argument(current)), current, duty, made);
    }
  }

  /// The payload stays whole, for another attempt.
  static decltype(auto) argument(input& current) noexcept {
    if constexpr (traits::manual) {
      return std::move(current);
    } else if constexpr (traits::takes_message) {
      return std::as_const(current);
    } else {
      return std::as_const(current.payload);
    }
  }

  /// The function sees no receipt, so what a failed attempt made and dropped refuses nothing.
  receipt take_duty(input& current) const noexcept {
    if (options_.ack != acknowledge::after) [[unlikely]] {
      options_.ack == acknowledge::before ? current.ack() : current.receipt.leave();
    }
    return std::move(current.receipt);
  }

  /// Gives false if there is no room for more.
  bool flush(batch& made) const { return !made.flush() || out_->entry().has_room(); }

  Function function_;
  handler_options options_;
  channel& in_;
  queue<typename traits::in>& from_;
  channel* out_;
};

} // namespace weir::messaging::detail
