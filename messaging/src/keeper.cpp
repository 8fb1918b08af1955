#include "weir/messaging/detail/keeper.hpp"

namespace weir::messaging::detail {

task<> keeper::run(std::function<task<>()> read) {
  ++run_;
  do {
    co_await read();
    // A processor cannot wait for answers: the next flow may hold its messages until it has ended.
    for (run_scope scope;;) {
      {
        const std::scoped_lock lock{mutex_};
        reader_ = scope.waker();
        awaits_last_ = true;
      }
      const bool all_answered = lent_ == 0;
      review(scope);
      if (all_answered || !again_.empty() || kind_ == reader_kind::processor || queue_.closed()) {
        break;
      }
      co_await scope.woken();
    }
  } while (!again_.empty() && queue_.exhausted() && !queue_.closed());
}

task<> keeper::outlast() {
  may_retry_ = false;
  for (run_scope scope; !queue_.closed(); co_await scope.woken()) {
    review(scope);
    if (lent_ == 0) {
      review(scope); // A refusal is listed before it is counted.
      co_return;
    }
  }
}

void keeper::close() noexcept {
  std::unique_lock lock{mutex_};
  closed_ = true;
  const std::vector<refusal> refused = std::exchange(refused_, {});
  lock.unlock();
  for (const refusal& each : refused) {
    each.original->duty().nack(each.reason);
  }
  again_.clear();
}

bool keeper::review(run_scope& scope) {
  std::unique_lock lock{mutex_};
  reader_ = scope.waker();
  std::vector<refusal> refused = std::exchange(refused_, {});
  lock.unlock();
  for (refusal& each : refused) {
    judge(std::move(each));
  }
  return queue_.closed() || (again_.empty() && channel_.has_room_for_dead_letters(scope.waker()));
}

void keeper::judge(refusal refused) {
  kept& original = *refused.original;
  // What went down with a run, or with a connection, is not to blame.
  const bool blameless =
      original.run != run_
      || (kind_ == reader_kind::connector && refused.reason.code() == errc::broken_promise);
  const bool next_has_ended = kind_ == reader_kind::processor && channel_.sources_stopped
                              && refused.reason.code() == errc::stopped;
  if (queue_.closed() || next_has_ended || (channel_.halted() && !blameless)) {
    original.duty().nack(refused.reason);
  } else if (!blameless && (++original.failures >= channel_.attempts || !may_retry_)) {
    original.give_up(channel_, refused.reason, queue_);
  } else {
    original.due = now() + (blameless ? duration{} : channel_.retry_delay(original.failures));
    again_.emplace(original.sequence, std::move(refused.original));
  }
}

progress keeper::retry(run_scope& scope, std::size_t demand,
                       const std::function<bool(std::unique_ptr<kept>)>& emit) {
  while (demand > 0 && !again_.empty()) {
    if (const time_point due = again_.begin()->second->due; due > now()) {
      scope.wake_at(due);
      break;
    }
    demand = emit(std::move(again_.extract(again_.begin()).mapped())) ? demand - 1 : 0;
  }
  return demand == 0 || review(scope) ? progress::ready : progress::waiting;
}

receipt keeper::lend(std::unique_ptr<kept> original) {
  original->run = run_;
  if (original->sequence == 0) {
    original->sequence = ++sequence_;
  }
  ++lent_;
  return receipt::calling(
      [self = shared_from_this(), original = std::move(original)](const error* failure) mutable {
        self->answered(std::move(original), failure);
      });
}

void keeper::lend(record_batch& records) {
  records.divert([self = shared_from_this(), run = run_, first = sequence_ + 1](
                     record_batch part, std::size_t index, const error* failure) {
    if (const std::size_t count = part.size(); failure == nullptr) {
      part.ack();
      self->returned(count);
    }
    while (!part.empty()) {
      auto original = std::make_unique<kept_message<std::string>>(part.take_record());
      original->run = run;
      original->sequence = first + index++;
      self->answered(std::move(original), failure);
    }
  });
  sequence_ += records.size();
  lent_ += records.size();
}

void keeper::answered(std::unique_ptr<kept> original, const error* failure) noexcept {
  if (failure != nullptr && failure != &unanswered()) {
    const std::scoped_lock lock{mutex_};
    if (!closed_) {
      refused_.push_back({std::move(original), *failure});
      --lent_;
      reader_.wake();
      return;
    }
  }
  original->duty().pass_on(failure);
  returned(1);
}

void keeper::returned(std::size_t count) noexcept {
  if (lent_.fetch_sub(count) == count) {
    const std::scoped_lock lock{mutex_};
    if (awaits_last_) {
      reader_.wake();
    }
  }
}

} // namespace weir::messaging::detail
