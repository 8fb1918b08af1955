#include "targets.hpp"

#include "weir/actors/detail/waiting_send.hpp"
#include "weir/remote/detail/letters.hpp"

#include <fmt/core.h>

namespace weir::detail {
namespace {

/// Awaits a reply of any type. It gives null at the deadline.
struct any_answer final : future_awaiter {
  using future_awaiter::future_awaiter;

  future_share await_resume() noexcept { return std::move(state_); }
};

class to_any_replica final : public routing {
public:
  to_any_replica(context& ctx, route_target to)
      : ctx_{ctx}, to_{std::move(to)}, replicas_{ctx, to_} {}

  task<> pass(owned<letter> message) override {
    const choice chosen = co_await choose();
    if (!chosen) {
      refuse(std::move(message));
    } else if (message->reply) {
      auto [sent, admitted] = make_promise<void>();
      ctx_.launch(ask(std::move(message), chosen, std::move(sent)));
      static_cast<void>(co_await std::move(admitted).as_result());
    } else if (task<> waiting = pass_on(chosen->actor.endpoint(), std::move(message))) {
      co_await std::move(waiting);
    }
  }

private:
  using choice = std::shared_ptr<listed_actor>;

  /// The next replica in turn that is neither suspect nor leaving, or failing that any.
  choice next_in_turn() {
    const std::vector<choice>& all = replicas_.current();
    choice fallback;
    for (std::size_t tried = 0; tried < all.size(); ++tried) {
      const choice& each = all[turn_++ % all.size()];
      if (!each->actor.endpoint().alive()) {
        continue;
      }
      if (!each->suspect() && !each->leaving) {
        return each;
      }
      if (!fallback || (fallback->suspect() && !each->suspect())) {
        fallback = each;
      }
    }
    ++turn_;
    return fallback;
  }

  /// Empty once there has been none for `patience`.
  task<choice> choose() {
    for (;;) {
      if (choice found = next_in_turn()) {
        co_return found;
      }
      if (std::exchange(arrivals_seen_, replicas_.arrivals()) != replicas_.arrivals()) {
        gives_up_at_ = later(now(), to_.options.patience);
      }
      if (!co_await replicas_.arrival().until(gives_up_at_).as_result()) {
        co_return nullptr;
      }
    }
  }

  void refuse(owned<letter> message) {
    turn_back(endpoint_of(ctx_), std::move(message), nullptr,
              {errc::unreachable, fmt::format("the service \"{}\" has had no replica for {}",
                                              to_.name, to_string(to_.options.patience))});
  }

  /// `sent` goes once the first replica has had room for the question.
  task<> ask(owned<letter> question, choice chosen, promise<void> sent) {
    const signature_codec& codec = to_.codec->of(*question);
    const time_point deadline = question->reply->asker_deadline;
    for (std::size_t tries_left = std::max<std::size_t>(replicas_.current().size(), 1); chosen;
         --tries_left) {
      owned<letter> copy = copy_of(*question, codec);
      future_share outcome = expect_reply(*copy, codec, deadline);
      outcome->deadline = deadline;
      if (task<> waiting = pass_on(chosen->actor.endpoint(), std::move(copy))) {
        co_await std::move(waiting);
      }
      sent = {};
      const future_share answer = co_await any_answer{std::move(outcome)};
      if (!answer) {
        question->reply.release()->fail({errc::timeout, "no reply from " + chosen->actor.path()});
        co_return;
      }
      if (!answer->failure) {
        if (proto* value = codec.reply_in(*answer)) {
          codec.reply_in(*question->reply)->CheckTypeAndMergeFrom(*value);
        }
        question->reply.release()->publish();
        co_return;
      }
      if (tries_left == 0 || !worth_another_try(*answer->failure)) {
        question->reply.release()->fail(*answer->failure);
        co_return;
      }
      if (answer->failure->code() != errc::mailbox_full) {
        replicas_.suspect(*chosen);
      }
      chosen = nullptr; // Its member may be waiting for that.
      chosen = co_await choose();
    }
    refuse(std::move(question));
  }

  [[nodiscard]] bool worth_another_try(const error& failure) const {
    return failure.never_handled()
           || (to_.options.idempotent
               && (failure.code() == errc::connection_lost || failure.code() == errc::interrupted));
  }

  context& ctx_;
  route_target to_;
  target_list replicas_;
  std::size_t turn_ = 0;
  std::optional<std::uint64_t> arrivals_seen_; // When it was last found to have none.
  time_point gives_up_at_;
};

} // namespace

std::unique_ptr<routing> make_routing(context& ctx, route_target target) {
  return std::make_unique<to_any_replica>(ctx, std::move(target));
}

} // namespace weir::detail
