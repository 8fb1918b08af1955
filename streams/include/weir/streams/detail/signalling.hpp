#pragma once

#include "weir/actors/when.hpp"
#include "weir/streams/detail/stream_host.hpp"
#include "weir/streams/reactive/contract.hpp"
#include "weir/streams/run.hpp"

#include <mutex>

// From a stage to a subscriber.
namespace weir::detail {

/// Weir's subscription. It only records and wakes, so no call of it ever signals or recurses.
class demand_ledger final : public subscription {
public:
  void request(std::int64_t count) noexcept override;
  void cancel() noexcept override;

  /// Has `stream` woken by each later call of those two.
  void attach(const waker& stream);

  /// Takes up to `most` of the demand, after giving back `unused`. Throws after a bad request.
  std::size_t take(std::size_t most, std::size_t unused);

  [[nodiscard]] bool cancelled() const noexcept { return cancelled_; }

private:
  void add(std::int64_t count) noexcept;

  std::mutex mutex_;
  std::int64_t demand_ = 0;
  std::optional<std::int64_t> refused_;
  waker stream_;
  std::atomic<bool> cancelled_ = false; // Stored before the wake that makes the stream load it.
};

error publisher_stopped();

/// Gives a subscriber `on_subscribe` when it is made, and one terminal signal however it goes.
template <class T>
class signaller {
public:
  explicit signaller(std::shared_ptr<subscriber<T>> receiver)
      : to_{not_null(std::move(receiver), "a subscriber")} {
    signal([&] { to_->on_subscribe(ledger_); });
  }
  signaller(signaller&&) noexcept = default;
  ~signaller() {
    if (to_) {
      guarded([&] { finish(tl::make_unexpected(publisher_stopped())); });
    }
  }

  [[nodiscard]] demand_ledger& ledger() const noexcept { return *ledger_; }

  /// Returns false once cancelled.
  bool next(T&& element) {
    signal([&] { to_->on_next(std::move(element)); });
    return !ledger_->cancelled();
  }

  /// Lets go of the subscriber. Throws what any of its signals threw.
  void finish(const result<void>& outcome) {
    signal([&] { outcome ? to_->on_complete() : to_->on_error(outcome.error()); });
    to_ = nullptr;
    if (thrown_) {
      std::rethrow_exception(thrown_);
    }
  }

private:
  template <class Call>
  void signal(Call call) noexcept {
    try {
      if (!ledger_->cancelled()) {
        call();
      }
    } catch (...) {
      thrown_ = std::current_exception();
      ledger_->cancel();
    }
  }

  std::shared_ptr<subscriber<T>> to_;
  std::shared_ptr<demand_ledger> ledger_ = std::make_shared<demand_ledger>();
  std::exception_ptr thrown_;
};

/// The terminal that pulls what a subscriber has requested.
template <class Upstream>
class publishing {
public:
  publishing(Upstream upstream, signaller<element_of<Upstream>>& to, run_scope& scope)
      : upstream_{std::move(upstream)}, to_{&to} {
    to.ledger().attach(scope.waker());
  }

  progress advance(std::size_t budget) {
    if (to_->ledger().cancelled()) {
      return progress::done;
    }
    const std::size_t demand = unused_ = to_->ledger().take(budget, unused_);
    const progress state = upstream_.pull(demand, [this](element_of<Upstream>&& element) {
      --unused_;
      return to_->next(std::move(element)) && !slice_over();
    });
    return demand == 0 && state == progress::ready ? progress::waiting : state;
  }

  void result() const noexcept {}

private:
  Upstream upstream_;
  signaller<element_of<Upstream>>* to_;
  std::size_t unused_ = 0;
};

/// Gives how the stream ended, and throws only what the subscriber threw.
template <source_like Source>
task<result<void>> publish(Source upstream, signaller<element_of<Source>> to) {
  result<void> outcome =
      co_await attempt(drive(std::move(upstream), [&to](auto stage, run_scope& scope) {
        return publishing{std::move(stage), to, scope};
      }));
  to.finish(outcome);
  co_return outcome;
}

task<> ignoring_outcome(task<result<void>> stream);

template <source_like Source>
void publish_in(const stream_host& host, Source upstream,
                std::shared_ptr<subscriber<element_of<Source>>> receiver) {
  host.run(ignoring_outcome(publish(std::move(upstream), signaller{std::move(receiver)})));
}

} // namespace weir::detail
