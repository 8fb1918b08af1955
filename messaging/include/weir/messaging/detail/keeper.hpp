#pragma once

#include "weir/messaging/detail/channel.hpp"

namespace weir::messaging::detail {

/// A message whose copy is with a reader.
struct kept : weir::detail::pooled {
  virtual ~kept() = default;
  virtual receipt& duty() noexcept = 0;
  virtual void give_up(channel& in, const error& reason, queue_base& reader) = 0;

  std::uint64_t sequence = 0;
  std::uint64_t run = 0;
  std::uint64_t failures = 0;
  time_point due{};
};

template <class T>
struct kept_message final : kept {
  explicit kept_message(message<T>&& given) : original{std::move(given)} {}

  receipt& duty() noexcept override { return original.receipt; }
  void give_up(channel& in, const error& reason, queue_base& reader) override {
    in.give_up(original, reason, &reader);
  }

  message<T> original;
};

/// Keeps the originals for a reader that answers for itself: a flow, a sink or a manual handler.
/// One that it refuses is offered again, or given up. It outlives the reader's restarts.
class keeper : public std::enable_shared_from_this<keeper> {
public:
  enum class reader_kind : std::uint8_t { processor, consumer, connector };

  keeper(channel& in, queue_base& from, reader_kind kind) noexcept
      : channel_{in}, queue_{from}, kind_{kind} {}

  /// Runs `read` until the queue has ended and nothing waits for another attempt.
  task<> run(std::function<task<>()> read);

  /// For a processor whose output has ended: waits for the answers that are still out. A message
  /// that is refused now cannot be tried again, and is given up.
  task<> outlast();

  /// From now on a refusal goes straight to the source.
  void close() noexcept;

  // For the stage that lends.

  /// Deals with the refusals so far. Gives false if new messages must wait.
  bool review(run_scope& scope);

  /// Pulls the messages that wait for another attempt, oldest first, as their time comes.
  progress retry(run_scope& scope, std::size_t demand,
                 const std::function<bool(std::unique_ptr<kept>)>& emit);

  /// The receipt for a copy of `original`.
  receipt lend(std::unique_ptr<kept> original);

  /// Records need no copy, since no one can change them. One that is refused is then kept as a
  /// `kept_message<std::string>`.
  void lend(record_batch& records);

private:
  struct refusal {
    std::unique_ptr<kept> original;
    error reason;
  };

  void answered(std::unique_ptr<kept> original, const error* failure) noexcept;
  void returned(std::size_t count) noexcept;
  void judge(refusal refused);

  channel& channel_; // These two may be gone after `close`.
  queue_base& queue_;
  reader_kind kind_;

  // The reader's own.
  bool may_retry_ = true;
  std::uint64_t run_ = 0;
  std::uint64_t sequence_ = 0;
  std::map<std::uint64_t, std::unique_ptr<kept>> again_;

  std::atomic<std::size_t> lent_ = 0;
  std::mutex mutex_;
  std::vector<refusal> refused_;
  waker reader_;
  bool awaits_last_ = false;
  bool closed_ = false;
};

/// The stage that emits a copy of each message, and leaves the original with a keeper.
template <class T>
struct lending {
  using value_type = message<T>;

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    const auto copy = [&](std::unique_ptr<kept> held) { return lend(std::move(held), emit); };
    if (!kept_by->review(*scope)) {
      return kept_by->retry(*scope, demand, copy);
    }
    return reading<T>{from, scope}.pull(demand, [&](message<T>&& fresh) {
      return copy(std::make_unique<kept_message<T>>(std::move(fresh)));
    });
  }

  template <class Emit>
  bool lend(std::unique_ptr<kept> held, Emit& emit) {
    const message<T>& original = static_cast<kept_message<T>&>(*held).original;
    std::optional<value_type> made;
    const auto failure = weir::detail::guarded([&] { made.emplace(original.payload, original); });
    receipt duty = kept_by->lend(std::move(held));
    if (failure) {
      duty.nack(*failure);
      return true;
    }
    made->receipt = std::move(duty);
    return emit(std::move(*made));
  }

  queue<T>* from;
  std::shared_ptr<keeper> kept_by;
  run_scope* scope;
};

template <class T>
auto lent_from(queue<T>& from, std::shared_ptr<keeper> kept_by) {
  return pipeline{[&from, kept_by = std::move(kept_by)](run_scope& scope) {
    return lending<T>{&from, kept_by, &scope};
  }};
}

} // namespace weir::messaging::detail
