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

  // For the stage below.

  /// Deals with the refusals so far. Gives false if new messages must wait.
  bool review(run_scope& scope);

  /// The oldest message that waits for another attempt, if its time has come.
  std::unique_ptr<kept> take_due(run_scope& scope);

  /// The receipt for a copy of `original`.
  receipt lend(std::unique_ptr<kept> original);

private:
  struct refusal {
    std::unique_ptr<kept> original;
    error reason;
  };

  void answered(std::unique_ptr<kept> original, const error* failure) noexcept;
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

/// The stage that emits `copy(payload)` for each message, and leaves the original with a keeper.
template <class T, class Copy>
struct lending {
  using value_type = message<std::invoke_result_t<Copy&, const T&>>;

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    if (!kept_by->review(*scope)) {
      for (std::unique_ptr<kept> due; demand > 0 && (due = kept_by->take_due(*scope));) {
        demand = lend(std::move(due), emit) ? demand - 1 : 0;
      }
      return demand == 0 || kept_by->review(*scope) ? progress::ready : progress::waiting;
    }
    return reading<T>{from, scope}.pull(demand, [&](message<T>&& fresh) {
      return lend(std::make_unique<kept_message<T>>(std::move(fresh)), emit);
    });
  }

  template <class Emit>
  bool lend(std::unique_ptr<kept> held, Emit& emit) {
    const message<T>& original = static_cast<kept_message<T>&>(*held).original;
    std::optional<value_type> made;
    const auto failure =
        weir::detail::guarded([&] { made.emplace(copy(original.payload), original); });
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
  Copy copy;
  run_scope* scope;
};

template <class T, class Copy>
auto lent_from(queue<T>& from, std::shared_ptr<keeper> kept_by, Copy copy) {
  return pipeline{[&from, kept_by = std::move(kept_by), copy](run_scope& scope) {
    return lending<T, Copy>{&from, kept_by, copy, &scope};
  }};
}

template <class T>
auto lent_from(queue<T>& from, std::shared_ptr<keeper> kept_by) {
  return lent_from(from, std::move(kept_by), [](const T& payload) { return payload; });
}

} // namespace weir::messaging::detail
