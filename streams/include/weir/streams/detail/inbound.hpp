#pragma once

#include "weir/streams/detail/channel.hpp"
#include "weir/streams/detail/single_use.hpp"
#include "weir/streams/reactive/contract.hpp"

// From a publisher to a stage.
namespace weir::detail {

error publisher_vanished();
error publisher_overran();

/// What a subscriber and the stage that it feeds share. The subscription is never called under the
/// lock, because it may signal from inside the call.
template <class T>
class inbound {
public:
  void subscribed(std::shared_ptr<subscription> given) {
    std::unique_lock lock{mutex_};
    if (std::exchange(subscribed_, true) || end_) {
      lock.unlock();
      given->cancel();
    } else {
      upstream_ = std::move(given);
      wake_reader();
    }
  }

  void put(T&& element) {
    const std::scoped_lock lock{mutex_};
    if (end_) {
      return;
    }
    if (owed_ == 0) {
      end_ = tl::make_unexpected(publisher_overran());
    } else {
      --owed_;
      queued_.push(std::move(element));
    }
    wake_reader();
  }

  /// Gives the subscription up, for the caller to drop or cancel.
  std::shared_ptr<subscription> close(result<void> outcome) noexcept {
    const std::scoped_lock lock{mutex_};
    if (!end_) {
      end_ = std::move(outcome);
      wake_reader();
    }
    return std::move(upstream_);
  }

  void subscriber_gone() noexcept { close(tl::make_unexpected(publisher_vanished())); }

  void reader_gone() noexcept {
    if (const auto upstream = close({})) {
      upstream->cancel();
    }
  }

  /// As `channel::take`. If `wanted`, it also tops the demand up.
  progress take(batch<T>& into, bool wanted, const waker& reader) {
    const time_point moment = now();
    std::unique_lock lock{mutex_};
    window_.finished(moment);
    if (!queued_.empty()) {
      into.append(queued_);
      window_.took(into.size(), moment);
      fitting_ = std::max<std::size_t>(
          channel<T>::max_bytes * into.size() / std::max<std::size_t>(into.bytes(), 1), 1);
    } else if (end_) {
      value_or_raise(*end_);
      return progress::done;
    }
    reader_ = reader;
    const std::size_t target = std::min(window_.size(), fitting_);
    if (wanted && upstream_ && !end_ && owed_ <= target / 2) {
      const std::size_t more = target - std::exchange(owed_, target);
      const auto upstream = upstream_;
      lock.unlock();
      upstream->request(static_cast<std::int64_t>(more));
    }
    return into.empty() && wanted ? progress::waiting : progress::ready;
  }

private:
  void wake_reader() noexcept { std::exchange(reader_, {}).wake(); }

  std::mutex mutex_;
  std::shared_ptr<subscription> upstream_;
  bool subscribed_ = false;
  std::size_t owed_ = 0;
  batch<T> queued_;
  std::optional<result<void>> end_;
  demand_window window_{channel<T>::max_elements};
  std::size_t fitting_ = 1; // How many fit the bound in bytes. The first element tells.
  waker reader_;
};

/// `Base` is a `subscriber<T>`, or a processor.
template <class T, class Base = subscriber<T>>
class inbound_subscriber : public Base {
public:
  explicit inbound_subscriber(std::shared_ptr<inbound<T>> to) noexcept : to_{std::move(to)} {}

  void on_subscribe(std::shared_ptr<subscription> given) final {
    to_->subscribed(not_null(std::move(given), "a subscription"));
  }
  void on_next(T element) final { to_->put(std::move(element)); }
  void on_error(const error& failure) final { to_->close(tl::make_unexpected(failure)); }
  void on_complete() final { to_->close({}); }

private:
  membership<inbound<T>, &inbound<T>::subscriber_gone> to_;
};

template <class T>
class inbound_reader {
public:
  using value_type = T;

  explicit inbound_reader(std::shared_ptr<inbound<T>> from) noexcept : from_{std::move(from)} {}

  void attach(run_scope& scope) { waker_ = scope.waker(); }

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    const progress state = held_.empty() ? from_->take(held_, demand > 0, waker_) : progress::ready;
    held_.drain(demand, emit);
    return state;
  }

private:
  membership<inbound<T>, &inbound<T>::reader_gone> from_;
  waker waker_;
  batch<T> held_;
};

template <class T>
single_use<inbound_reader<T>> source_from(std::shared_ptr<inbound<T>> from) {
  return {inbound_reader<T>{std::move(from)}, "a subscriber's input"};
}

} // namespace weir::detail
