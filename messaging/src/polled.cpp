#include "weir/messaging/polled.hpp"

#include "weir/actors/blocking.hpp"
#include "weir/actors/context.hpp"
#include "weir/streams/detail/ports.hpp"

namespace weir::messaging::detail {
namespace {

constexpr duration idle_period = std::chrono::milliseconds{100};

/// Fewer than this wait for the next poll, since each poll costs a change of thread.
constexpr std::size_t answers_worth_a_poll = 512;

class polling_actor {
public:
  using protocol = weir::protocol<>;

  polling_actor(context& ctx, std::shared_ptr<poll_session> session)
      : session_{std::move(session)} {
    ctx.launch(run(ctx));
  }

  task<> on_stop() {
    co_await blocking([session = session_] { session->finish(true); });
  }

private:
  task<> run(context& ctx) {
    co_await session_->poll();
    ctx.stop();
  }

  std::shared_ptr<poll_session> session_;
};

} // namespace

poll_session::poll_session(queue_base& fetched, poll_options options, on_ready ready)
    : fetched_{fetched}, options_{options}, ready_{std::move(ready)} {
  weir::detail::expect_at_least_one(std::min(options.batch, options.max_unanswered), "a batch");
}

void poll_session::start() {
  this_actor().spawn<polling_actor>(shared_from_this());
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
  fetched_.close({errc::broken_promise, "the stream ended before this message was read"});
  fetched_.refuse_hand();
  const std::scoped_lock lock{mutex_};
  actor_.wake();
}

receipt poll_session::issue(std::uint64_t tag) {
  ++unanswered_;
  return receipt::calling(
      [self = shared_from_this(), tag](const error* failure) { self->answered(tag, failure); });
}

void poll_session::answered(std::uint64_t tag, const error* failure) noexcept {
  using enum answer::verdict;
  const answer::verdict given = failure == nullptr                        ? acked
                                : failure == &unanswered()                ? left
                                : failure->code() == errc::broken_promise ? dropped
                                                                          : refused;
  if (options_.rewinds && (given == refused || given == dropped) && !ended_.exchange(true)) {
    fetched_.end(error{errc::interrupted, std::string{"a message was refused: "} + failure->what(),
                       *failure});
  }
  const std::scoped_lock lock{mutex_};
  answers_.push_back({tag, given});
  if (--unanswered_ == 0 || answers_.size() == answers_worth_a_poll) {
    actor_.wake();
  }
}

task<> poll_session::poll() {
  run_scope scope;
  {
    const std::scoped_lock lock{mutex_};
    actor_ = scope.waker();
  }
  const auto room = [&]() -> std::size_t {
    const bool fetches = wanted_ && !ended_ && fetched_.has_room();
    return fetches ? std::min(options_.batch, options_.max_unanswered - unanswered_) : 0;
  };
  bool listening = false;
  for (bool first = true; !ended_ || unanswered_ > 0; first = false) {
    if (!first && room() == 0) {
      // Once for each batch, so that the wakers of a stalled stream do not pile up.
      if (std::exchange(listening, true) || !fetched_.has_room(&scope.waker()) || room() == 0) {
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
      fetched_.end(outcome.error());
      co_return;
    }
  }
}

void poll_session::step(std::size_t room) {
  const std::scoped_lock lock{client_mutex_};
  if (phase_ == phase::fresh) {
    open();
    phase_ = phase::open;
    if (ready_) {
      ready_();
    }
  }
  if (phase_ == phase::open) {
    settle_answers();
    if (!fetch(ended_ ? 0 : room) && !ended_.exchange(true)) {
      fetched_.end();
    }
  }
}

void poll_session::settle_answers() {
  std::unique_lock lock{mutex_};
  const std::vector<answer> given = std::exchange(answers_, {});
  lock.unlock();
  if (!given.empty()) {
    settle(given);
  }
}

void poll_session::finish(bool settle_first) {
  cancelled_ = true;
  const std::scoped_lock lock{client_mutex_};
  std::optional<error> failure;
  if (std::exchange(phase_, phase::closed) == phase::open && settle_first) {
    failure = weir::detail::guarded([this] {
      settle_answers();
      commit();
    });
  }
  close();
  if (failure) {
    failure->raise();
  }
}

} // namespace weir::messaging::detail
