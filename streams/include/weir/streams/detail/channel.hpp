#pragma once

#include "weir/streams/detail/batch.hpp"
#include "weir/streams/detail/demand_window.hpp"

#include <mutex>

namespace weir::detail {

std::exception_ptr producer_stopped();

/// A bounded buffer from one actor to another, crossed a batch at a time.
template <class T>
class channel {
public:
  static constexpr std::size_t max_elements = 16384;
  static constexpr std::size_t max_bytes = std::size_t{1024} * 1024;

  [[nodiscard]] stage_identity identity() const {
    return {.kind = stage_kind::hop, .link = reinterpret_cast<std::uintptr_t>(this)};
  }

  /// Shows how full it is, with the elements that the consumer has taken but not used.
  void show(stage_meter& meter, std::size_t taken) {
    const std::scoped_lock lock{mutex_};
    const std::size_t waiting = queued_.size() + taken;
    meter.holds(waiting, std::max(waiting, window_.size()));
  }

  // The producer's side.

  /// How many more it may put. At 0, `producer` is woken when there is room.
  std::size_t room(const waker& producer) {
    const std::scoped_lock lock{mutex_};
    if (queued_.size() < window_.size() && queued_.bytes() < max_bytes) {
      return window_.size() - queued_.size();
    }
    producer_ = producer;
    return 0;
  }

  /// Takes all of `elements`.
  void put(batch<T>& elements) {
    std::unique_lock lock{mutex_};
    queued_.append(elements);
    wake(consumer_, lock);
  }

  /// The consumer sees the end after the elements. Only the first call counts.
  void close(std::exception_ptr failure = nullptr) noexcept {
    std::unique_lock lock{mutex_};
    if (!std::exchange(closed_, true)) {
      failure_ = std::move(failure);
      wake(consumer_, lock);
    }
  }

  void producer_gone() noexcept { close(producer_stopped()); }

  // The consumer's side.

  /// Fills the empty `into` and returns `ready`, or returns `done`, or throws the failure, or
  /// returns `waiting` and wakes `consumer` later.
  progress take(batch<T>& into, const waker& consumer) {
    const time_point moment = now();
    std::unique_lock lock{mutex_};
    window_.finished(moment);
    if (!queued_.empty()) {
      into.append(queued_);
      window_.took(into.size(), moment);
      wake(producer_, lock);
      return progress::ready;
    }
    if (failure_) {
      std::rethrow_exception(failure_);
    }
    consumer_ = consumer;
    return closed_ ? progress::done : progress::waiting;
  }

private:
  static void wake(waker& waiting, std::unique_lock<std::mutex>& lock) noexcept {
    const waker taken = std::exchange(waiting, {});
    lock.unlock();
    taken.wake();
  }

  std::mutex mutex_;
  batch<T> queued_;
  demand_window window_{max_elements};
  waker producer_;
  waker consumer_;
  bool closed_ = false;
  std::exception_ptr failure_;
};

/// The stage that reads a channel.
template <class T>
class receiving {
public:
  using value_type = T;

  receiving(std::shared_ptr<channel<T>> from, run_scope& scope, stop_guard producer = stop_guard{})
      : from_{std::move(from)}, waker_{scope.waker()}, producer_{std::move(producer)} {
    if (scope.meter() && producer_) {
      meter_ = {scope.meter(), from_->identity()};
    }
  }

  // Inlined, so that what follows keeps its state in registers through the batch.
  template <class Emit>
  [[gnu::always_inline]] progress pull(std::size_t demand, Emit&& emit) {
    if (held_.empty()) {
      if (const progress state = from_->take(held_, waker_); state != progress::ready) {
        show(demand, 0, state);
        return state;
      }
    }
    const std::size_t before = held_.size();
    held_.drain(demand, emit);
    show(demand, before - held_.size(), progress::ready);
    return progress::ready;
  }

private:
  void show(std::size_t demand, std::size_t count, progress state) {
    if (meter_) [[unlikely]] {
      meter_.pulled(demand, count, state == progress::waiting);
      from_->show(meter_, held_.size());
    }
  }

  std::shared_ptr<channel<T>> from_;
  waker waker_;
  batch<T> held_;
  stop_guard producer_;
  stage_meter meter_;
};

} // namespace weir::detail
