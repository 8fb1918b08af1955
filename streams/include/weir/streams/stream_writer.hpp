#pragma once

#include "weir/actors/when.hpp"
#include "weir/streams/hop.hpp"

#include <deque>

namespace weir {
namespace detail {

error sink_has_ended();

/// The elements that wait for a sink. Any thread may call any member.
template <class T>
class write_line {
public:
  future<> add(T element) {
    const std::scoped_lock lock{mutex_};
    const bool open = !closed_ && !outcome_;
    // Or a loop of writes that time out would pile up.
    while (!waiting_.empty() && !waiting_.back().second.wanted()) {
      waiting_.pop_back();
    }
    if (open && waiting_.empty() && has_room()) {
      accepted_.push(std::move(element));
      std::exchange(sink_, {}).wake();
      return future<>{nullptr};
    }
    auto [room, wait] = make_promise<>();
    open ? void(waiting_.emplace_back(std::move(element), std::move(room))) : room.fail(refusal());
    return std::move(wait);
  }

  future<> close() {
    auto [ended, wait] = make_promise<>();
    const std::scoped_lock lock{mutex_};
    closed_ = true;
    closers_.push_back(std::move(ended));
    outcome_ ? answer_all() : std::exchange(sink_, {}).wake();
    return std::move(wait);
  }

  /// As `channel::take`.
  progress take(batch<T>& into, const waker& sink) {
    const std::scoped_lock lock{mutex_};
    if (accepted_.empty()) {
      sink_ = sink;
      return closed_ ? progress::done : progress::waiting;
    }
    into.append(accepted_);
    for (; has_room() && !waiting_.empty(); waiting_.pop_front()) {
      if (auto& [element, room] = waiting_.front(); room.set()) {
        accepted_.push(std::move(element));
      }
    }
    return progress::ready;
  }

  /// Only the first call counts.
  void sink_ended(result<void> outcome) {
    const std::scoped_lock lock{mutex_};
    if (!outcome_) {
      outcome_ = std::move(outcome);
      answer_all();
    }
  }

  void sink_gone() noexcept { sink_ended(tl::make_unexpected(sink_has_ended())); }

private:
  [[nodiscard]] bool has_room() const noexcept {
    return accepted_.size() < 256 && accepted_.bytes() < max_batch_bytes;
  }

  [[nodiscard]] error refusal() const {
    return outcome_ && !*outcome_ ? outcome_->error() : sink_has_ended();
  }

  void answer_all() {
    for (auto& [element, room] : std::exchange(waiting_, {})) {
      room.fail(refusal());
    }
    for (promise<void>& each : std::exchange(closers_, {})) {
      *outcome_ ? void(each.set()) : each.fail(outcome_->error());
    }
  }

  std::mutex mutex_;
  batch<T> accepted_;
  std::deque<std::pair<T, promise<void>>> waiting_; // Only while that is full.
  std::vector<promise<void>> closers_;
  waker sink_;
  bool closed_ = false;
  std::optional<result<void>> outcome_;
};

template <class T>
struct taking_writes {
  using value_type = T;

  template <class Emit>
  progress pull(std::size_t demand, Emit&& emit) {
    const progress state = held.empty() ? line->take(held, sink) : progress::ready;
    held.drain(demand, emit);
    return state;
  }

  std::shared_ptr<write_line<T>> line;
  waker sink;
  batch<T> held{};
};

} // namespace detail

/// One run of a sink, fed by hand: `co_await writer.write(line)`. The sink runs in a child of the
/// actor that makes the writer. Destroying the writer before `close` has finished cancels it.
template <class T>
class stream_writer {
public:
  template <detail::operation_like Sink>
  explicit stream_writer(Sink sink)
      : runner_{detail::spawn_task(this_actor(), run(sink_side{line_}, std::move(sink)))} {}

  /// Ready once `element` is in line, in the order of the calls. Up to 256 elements or 256 KiB wait
  /// there, while the sink works on as many. Cancelling the wait leaves it unwritten. Fails as the
  /// sink did, or with `errc::stopped` if that has ended or is closed.
  future<> write(T element) const { return line_->add(std::move(element)); }

  /// Completes the stream after what has been written. Ready, or failed, when the sink is.
  future<> close() const { return line_->close(); }

private:
  using line = detail::write_line<T>;
  using sink_side = detail::membership<line, &line::sink_gone>;

  template <class Sink>
  static task<> run(sink_side given, Sink sink) {
    const pipeline written{[shared = given.share()](run_scope& scope) {
                             return detail::taking_writes<T>{shared, scope.waker()};
                           },
                           "stream_writer"};
    const auto outcome = co_await attempt(written | std::move(sink));
    given->sink_ended(outcome ? result<void>{} : tl::make_unexpected(outcome.error()));
  }

  std::shared_ptr<line> line_ = std::make_shared<line>();
  stop_guard runner_;
};

} // namespace weir
