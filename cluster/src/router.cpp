#include "weir/cluster/detail/router.hpp"

#include "core.hpp"
#include "listings.hpp"

#include "weir/actors/detail/log.hpp"
#include "weir/actors/detail/waiting_send.hpp"
#include "weir/actors/when.hpp"
#include "weir/remote/detail/letters.hpp"

#include <fmt/core.h>

namespace weir::detail {
namespace {

owned<letter> copy_of(letter& message, const signature_codec& codec) {
  owned<letter> copy = codec.make_letter();
  codec.message_in(*copy)->CheckTypeAndMergeFrom(*codec.message_in(message));
  inherit_caller(*copy);
  if (active_trace != nullptr) {
    set_trace(*copy, trace_ptr{active_trace});
  }
  return copy;
}

/// Awaits a reply of any type. It gives null at the deadline.
struct any_answer final : future_awaiter {
  using future_awaiter::future_awaiter;

  future_share await_resume() noexcept { return std::move(state_); }
};

/// The actors under one folder of the registry, as refs.
class listed_actors : public routing {
protected:
  struct target {
    std::string key;
    any_ref actor;
    time_point suspect_until = time_point::min();

    [[nodiscard]] bool suspect() const {
      return suspect_until != time_point::min() && now() < suspect_until;
    }
  };

  listed_actors(context& ctx, route_target to)
      : ctx_{ctx}, to_{std::move(to)}, records_{to_.core->view, folder_of(to_.audience, to_.name)} {
    ctx.launch(follow());
  }

  void refresh() {
    if (!records_.has_news()) {
      return;
    }
    for (const record& each : records_.take()) {
      std::erase_if(targets_, [&](const target& known) { return known.key == each.key; });
      ctx_.cancel(each.key);
      if (!each.erased) {
        add(listing_in(each));
      }
    }
  }

  /// Once the lease of a lost replica has run out it is gone; if it is still listed, it lives.
  void suspect(const any_ref& actor) {
    for (target& each : targets_) {
      if (each.actor == actor) {
        each.suspect_until = now() + to_.core->options.lease * 2;
      }
    }
  }

  context& ctx_;
  route_target to_;
  follower records_;
  std::vector<target> targets_;
  time_point none_since_ = never;

private:
  task<> follow() {
    for (;;) {
      co_await records_.news();
      refresh();
    }
  }

  void add(const listing& found) {
    none_since_ = never;
    const auto refusal = guarded([&] {
      targets_.push_back({found.key, to_.unpack(to_.core->self, found.actor)});
      ctx_.launch(mind(targets_.back().actor), found.key);
    });
    if (refusal) {
      log_info(endpoint_of(ctx_).home(),
               fmt::format("{} is passed over: {}", found.key, refusal->what()));
    }
  }

  task<> mind(any_ref actor) {
    do {
      co_await actor.stopped();
      suspect(actor);
      co_await sleep(to_.core->options.lease);
    } while (actor.endpoint().alive());
  }
};

class to_every_subscriber final : public listed_actors {
public:
  to_every_subscriber(context& ctx, route_target to) : listed_actors{ctx, std::move(to)} {}

  task<> pass(owned<letter> message) override {
    refresh();
    const signature_codec& codec = to_.codec->of(*message);
    std::vector<task<>> waits;
    for (const target& each : targets_) {
      endpoint& subscriber = each.actor.endpoint();
      owned<letter> copy = copy_of(*message, codec);
      if (subscriber.try_tell(copy) || !subscriber.alive()) {
        continue;
      }
      if (each.suspect()) {
        subscriber.bury(std::move(copy), errc::unreachable);
      } else if (task<> waiting = pass_on(subscriber, std::move(copy))) {
        waits.push_back(std::move(waiting));
      }
    }
    promise<void>{std::move(message->reply)}.set();
    return waits.empty() ? task<>{} : wait_for_all(std::move(waits));
  }

private:
  static task<> wait_for_all(std::vector<task<>> waits) { co_await when_all(std::move(waits)); }
};

class to_any_replica final : public listed_actors {
public:
  to_any_replica(context& ctx, route_target to) : listed_actors{ctx, std::move(to)} {}

  task<> pass(owned<letter> message) override {
    const any_ref chosen = co_await choose();
    if (!chosen) {
      refuse(std::move(message));
      co_return;
    }
    if (!message->reply) {
      if (task<> waiting = pass_on(chosen.endpoint(), std::move(message))) {
        co_await std::move(waiting);
      }
      co_return;
    }
    auto [sent, admitted] = make_promise<void>();
    ctx_.launch(ask(std::move(message), chosen, std::move(sent)));
    static_cast<void>(co_await std::move(admitted).as_result());
  }

private:
  /// The next replica in turn that is not suspect, or failing that any. Empty after `patience`.
  task<any_ref> choose() {
    for (;;) {
      refresh();
      any_ref fallback;
      for (std::size_t tried = 0; tried < targets_.size(); ++tried) {
        const target& each = targets_[turn_++ % targets_.size()];
        if (each.actor.endpoint().alive()) {
          if (!each.suspect()) {
            co_return each.actor;
          }
          fallback = fallback ? fallback : each.actor;
        }
      }
      if (fallback) {
        ++turn_;
        co_return fallback;
      }
      none_since_ = std::min(none_since_, now());
      if (now() - none_since_ >= to_.options.patience) {
        co_return any_ref{};
      }
      co_await sleep(lease_times{to_.core->options.lease}.retry);
    }
  }

  void refuse(owned<letter> message) {
    promise<void>{std::move(message->reply)}.fail(
        {errc::unreachable, fmt::format("the service \"{}\" has had no replica for {}", to_.name,
                                        to_string(to_.options.patience))});
    endpoint_of(ctx_).bury(std::move(message), errc::unreachable);
  }

  /// `sent` goes once the first replica has had room for the question.
  task<> ask(owned<letter> question, any_ref chosen, promise<void> sent) {
    const signature_codec& codec = to_.codec->of(*question);
    const time_point deadline = question->reply->asker_deadline;
    for (std::size_t tries_left = targets_.size(); chosen; --tries_left) {
      owned<letter> copy = copy_of(*question, codec);
      future_share outcome = expect_reply(*copy, codec, deadline);
      outcome->deadline = deadline;
      if (task<> waiting = pass_on(chosen.endpoint(), std::move(copy))) {
        co_await std::move(waiting);
      }
      sent = {};
      const future_share answer = co_await any_answer{std::move(outcome)};
      if (!answer) {
        question->reply.release()->fail({errc::timeout, "no reply from " + chosen.path()});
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
        suspect(chosen);
      }
      chosen = co_await choose();
    }
    refuse(std::move(question));
  }

  [[nodiscard]] bool worth_another_try(const error& failure) const {
    return failure.never_handled()
           || (to_.options.idempotent
               && (failure.code() == errc::connection_lost || failure.code() == errc::interrupted));
  }

  std::size_t turn_ = 0;
};

} // namespace

std::unique_ptr<routing> make_routing(context& ctx, route_target target) {
  if (target.audience == audience_kind::every_subscriber) {
    return std::make_unique<to_every_subscriber>(ctx, std::move(target));
  }
  return std::make_unique<to_any_replica>(ctx, std::move(target));
}

} // namespace weir::detail
