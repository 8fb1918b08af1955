#include "weir/messaging/detail/poll_session.hpp"

#include "weir/actors/blocking.hpp"
#include "weir/streams/detail/ports.hpp"

namespace weir::messaging::detail {
namespace {

constexpr duration idle_period = std::chrono::milliseconds{100};

/// Each call on the pool costs two changes of thread, but others may be waiting for that thread.
constexpr int fetches_in_a_call = 16;

} // namespace

/// Turns the answers to a block's records into answers to their tags.
class poll_session::tag_list final : public record_batch::listener {
public:
  tag_list(std::shared_ptr<poll_session> session, std::vector<tagged_block::run> runs) noexcept
      : session_{std::move(session)}, runs_{std::move(runs)} {}

  void heard(std::size_t first, std::size_t end, const error* failure) noexcept override {
    auto each = std::ranges::partition_point(
        runs_, [first](const tagged_block::run& run) { return run.index + run.count <= first; });
    for (; each != runs_.end() && each->index < end; ++each) {
      session_->answered(each->tag + (std::max(first, each->index) - each->index),
                         each->tag + std::min(end - each->index, each->count), failure);
    }
  }

private:
  std::shared_ptr<poll_session> session_;
  std::vector<tagged_block::run> runs_;
};

poll_session::poll_session(open_poller open, poll_options options, on_ready ready)
    : open_{std::move(open)}, options_{options}, ready_{std::move(ready)} {
  weir::detail::expect_at_least_one(std::min(options.batch, options.max_unanswered), "a batch");
  fetched.capacity = options.batch - options.batch / 2; // So that a fetch is at least half a batch.
}

void poll_session::begin_fetching() {
  if (!wanted_.load(std::memory_order_relaxed)) {
    wanted_ = true;
    const std::scoped_lock lock{mutex_};
    actor_.wake();
  }
}

void poll_session::cancel() noexcept {
  cancelled_ = ended_ = true;
  fetched.abandon({errc::broken_promise, "the stream ended before this message was read"});
  const std::scoped_lock lock{mutex_};
  actor_.wake();
}

record_batch poll_session::issue(tagged_block& gathered) {
  std::shared_ptr<tag_list> tags;
  if (!gathered.runs.empty()) {
    for (const tagged_block::run& each : gathered.runs) {
      unanswered_ += each.count;
    }
    tags = std::make_shared<tag_list>(shared_from_this(), std::exchange(gathered.runs, {}));
  }
  return record_batch{gathered.records.take(), std::move(tags)};
}

void poll_session::skip(std::uint64_t tag) {
  ++unanswered_;
  answered(tag, tag + 1, nullptr);
}

void poll_session::answered(std::uint64_t first, std::uint64_t end, const error* failure) noexcept {
  using enum answer::verdict;
  const answer::verdict given = failure == nullptr                        ? acked
                                : failure == &unanswered()                ? left
                                : failure->code() == errc::broken_promise ? dropped
                                                                          : refused;
  if (options_.rewinds && (given == refused || given == dropped) && !ended_.exchange(true)) {
    fetched.end(error{errc::interrupted, std::string{"a message was refused: "} + failure->what(),
                      *failure});
  }
  const std::scoped_lock lock{mutex_};
  if (!answers_.empty() && answers_.back().end == first && answers_.back().given == given) {
    answers_.back().end = end;
  } else {
    answers_.push_back({first, end, given});
  }
  // Answers wait for the next poll, unless the actor has nothing else to wait for.
  const std::size_t before = unanswered_.fetch_sub(end - first);
  const std::size_t mark = ended_ ? 0 : options_.max_unanswered / 2;
  if (before > mark && before - (end - first) <= mark) {
    actor_.wake();
  }
}

std::size_t poll_session::room() {
  const std::size_t open = unanswered_;
  return wanted_ && !ended_ && open < options_.max_unanswered && fetched.has_room()
             ? std::min(options_.batch - fetched.waiting(), options_.max_unanswered - open)
             : 0;
}

task<> poll_session::poll() {
  run_scope scope;
  {
    const std::scoped_lock lock{mutex_};
    actor_ = scope.waker();
  }
  bool listening = false;
  for (bool first = true; !ended_ || unanswered_ > 0; first = false) {
    if (!first && room() == 0) {
      // Once for each batch, so that the wakers of a stalled stream do not pile up.
      if (std::exchange(listening, true) || !fetched.has_room(&scope.waker()) || room() == 0) {
        scope.wake_at(now() + idle_period);
        co_await scope.woken();
      }
    }
    const std::size_t wanted = room();
    listening = listening && wanted == 0;
    const auto outcome =
        co_await blocking([self = shared_from_this(), wanted] { self->step(wanted); }).as_result();
    if (!outcome) {
      co_await blocking([self = shared_from_this()] { self->finish(false); });
      fetched.end(outcome.error());
      co_return;
    }
  }
}

void poll_session::step(std::size_t wanted) {
  const std::scoped_lock lock{client_mutex_};
  if (finished_) {
    return;
  }
  if (!client_) {
    client_ = open_();
    if (ready_) {
      ready_();
    }
  }
  for (int left = fetches_in_a_call; left > 0; --left) {
    settle_answers();
    wanted = fetch(ended_ ? 0 : wanted) && !cancelled_ ? room() : 0;
    if (wanted == 0) {
      break;
    }
  }
}

/// Gives true if the poller had anything.
bool poll_session::fetch(std::size_t wanted) {
  intake into{*this, wanted};
  bool more = false;
  const auto failure = weir::detail::guarded([&] { more = client_->fetch(into); });
  into.hand_over();
  if (failure) {
    failure->raise();
  }
  if (!more && !ended_.exchange(true)) {
    fetched.end();
  }
  return into.room() < wanted;
}

void poll_session::settle_answers() {
  std::unique_lock lock{mutex_};
  const std::vector<answer> given = std::exchange(answers_, {});
  lock.unlock();
  if (!given.empty()) {
    client_->settle(given);
  }
}

void poll_session::finish(bool settle_first) {
  cancelled_ = true;
  const std::scoped_lock lock{client_mutex_};
  const bool has_answers = [this] {
    const std::scoped_lock answers_lock{mutex_};
    return !answers_.empty();
  }();
  std::optional<error> failure;
  if (!std::exchange(finished_, true) && settle_first && (client_ || has_answers)) {
    failure = weir::detail::guarded([this] {
      if (!client_) {
        client_ = open_(); // A short file can be read and answered before the first poll.
      }
      settle_answers();
      client_->commit();
    });
  }
  client_ = nullptr;
  if (failure) {
    failure->raise();
  }
}

} // namespace weir::messaging::detail
