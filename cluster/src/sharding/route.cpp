#include "route.hpp"

#include "core.hpp"
#include "shard.hpp"

#include "weir/actors/detail/supervised.hpp"
#include "weir/actors/when.hpp"
#include "weir/remote/detail/letters.hpp"

#include <fmt/core.h>

namespace weir::detail {
namespace {

/// An owner learns of its shard about when its senders do, so the first wait is short.
constexpr backoff greeting_pace{.first = std::chrono::milliseconds{2},
                                .longest = std::chrono::milliseconds{500}};

} // namespace

class route {
public:
  using protocol = weir::protocol<void(parcel_waiting), void(owner_changed), void(flush_routes),
                                  void(v1::Answer), void(v1::Detach)>;

  route(context& ctx, std::shared_ptr<outbound_queue> queue)
      : ctx_{ctx}, queue_{std::move(queue)}, kind_{queue_->kind()} {}

  route(const route&) = delete;
  route& operator=(const route&) = delete;

  ~route() {
    const error why = queue_->refuse(has_left());
    std::deque<parcel> left = queue_->clear();
    if (in_hand_ && !on_the_way_to_) {
      left.push_front(std::move(*in_hand_));
    }
    for (parcel& each : left) {
      bury(each, why);
    }
    fail_asks([](const asked& /*each*/) { return true; }, {errc::interrupted, why.what()});
  }

  void on(parcel_waiting /*notice*/) { ctx_.launch(pump()); }
  void on(flush_routes /*asked*/, promise<void> done) { queue_->flush(std::move(done)); }

  void on(owner_changed news) {
    owner_ = std::move(news.owner);
    shard_ = {};
    moved_.set();
  }

  void on(v1::Detach /*asked*/, promise<void> done) {
    shard_ = {};
    on_the_way_to_ ? void(detaching_.push_back(std::move(done))) : void(done.set());
  }

  void on(const v1::Answer& answer) {
    const auto found = asks_.extract(answer.ask());
    if (!found) {
      return;
    }
    auto& [reply, codec] = found.mapped().question;
    if (answer.has_failure()) {
      reply.release()->fail(from_wire(answer.failure()));
    } else {
      publish_reply(std::move(reply), *codec, answer.payload());
    }
  }

private:
  struct asked {
    parcel::question question;
    any_ref taken_by{}; ///< Empty until the receipt has come.
  };

  task<> pump() {
    while (in_hand_ || queue_->has_more()) {
      if (!shard_ && !(in_hand_ && in_hand_->items.empty())) {
        co_await greet();
      }
      if (!in_hand_) {
        in_hand_ = queue_->take();
      }
      if (in_hand_->items.empty() || co_await send(*in_hand_)) {
        for (promise<void>& each : in_hand_->flushes) {
          each.set();
        }
        in_hand_.reset();
      }
    }
  }

  // Messages go only to an owner that has just answered, or has not been lost since. A parcel for a
  // dead one could not be called back when the shard moves, and would hold up the rest.
  task<> greet() {
    for (std::uint64_t tries = 1; !shard_; ++tries) {
      auto [moved, move] = make_promise<void>();
      moved_ = std::move(moved);
      if (!owner_) {
        co_await std::move(move);
      } else if ((co_await when_any(std::move(move), try_greeting(tries))).index() == 0) {
        tries = 0;
      }
    }
  }

  task<> try_greeting(std::uint64_t tries) {
    shard_door door;
    if (!guarded([&] { door = kind_.self.unpack<shard_door::protocol>(*owner_); })
        && door.endpoint().alive()) {
      v1::Parcel first;
      *first.mutable_greeting() = kind_.self.pack(sender_door{ctx_.self(this)});
      token_ = first.greeting().token();
      if (const auto receipt = co_await ask_quietly(door, std::move(first));
          receipt && receipt->accepted()) {
        shard_ = door;
        ctx_.watch(door, [this, door](const exit_reason& reason) { lost(door, reason.cause()); });
        co_return;
      }
    }
    co_await sleep(greeting_pace.delay(tries, random()));
  }

  /// An ask whose reply is not a dead letter if no one waits for it any more.
  static try_future<v1::Receipt> ask_quietly(const shard_door& door, v1::Parcel sent) {
    auto [reply, receipt] = make_promise<v1::Receipt>();
    door.forward(std::move(sent), std::move(reply));
    return std::move(receipt).as_result();
  }

  /// Gives false if the shard did not take it.
  task<bool> send(parcel& sent) {
    const shard_door door = shard_;
    const std::uint64_t first_ask = next_ask_;
    on_the_way_to_ = door;
    lost_on_the_way_ = false;
    const auto receipt = co_await ask_quietly(door, wrap(sent));
    on_the_way_to_ = {};
    for (promise<void>& each : std::exchange(detaching_, {})) {
      each.set();
    }

    const bool accepted = receipt && receipt->accepted();
    if (!accepted) {
      shard_ = {};
    }
    const bool refused = receipt ? !accepted : receipt.error().never_handled();
    for (auto each = asks_.lower_bound(first_ask); each != asks_.end();) {
      if (refused) {
        sent.questions.push_back(std::move(asks_.extract(each++).mapped().question));
      } else {
        each++->second.taken_by = door;
      }
    }
    if (!refused && (!accepted || lost_on_the_way_)) {
      lost(door, receipt ? error{errc::connection_lost, "its link broke"} : receipt.error());
    }
    co_return !refused;
  }

  // The answers may come before the receipt, so the questions are listed now.
  v1::Parcel wrap(parcel& sent) {
    v1::Parcel wrapped;
    wrapped.set_sender(token_);
    wrapped.set_items(sent.items);
    wrapped.set_first_ask(next_ask_);
    for (parcel::question& each : sent.questions) {
      wrapped.add_timeout_microseconds(
          microseconds_until(each.reply->asker_deadline, endpoint_of(ctx_).engine()));
      asks_.emplace_hint(asks_.end(), next_ask_++, asked{std::move(each)});
    }
    sent.questions.clear();
    return wrapped;
  }

  void lost(const shard_door& door, const error& why) {
    lost_on_the_way_ = lost_on_the_way_ || on_the_way_to_ == door;
    if (shard_ == door) {
      shard_ = {};
    }
    fail_asks([&](const asked& each) { return each.taken_by == door; },
              {errc::connection_lost, fmt::format("the owner of a shard of \"{}\" was lost: {}",
                                                  kind_.options.name, why.what())});
  }

  void fail_asks(const std::function<bool(const asked&)>& chosen, const error& why) {
    for (auto each = asks_.begin(); each != asks_.end();) {
      if (const auto place = each++; chosen(place->second)) {
        asks_.extract(place).mapped().question.reply.release()->fail(why);
      }
    }
  }

  void bury(parcel& unsent, const error& why) const {
    for_each_item(unsent.items, [&](const entity_item& item) {
      if (item.is_message()) {
        report(endpoint_of(ctx_).home(),
               dead_letter{kind_.path_of(item.entity), kind_.codec_for(item.type)->kind->name,
                           errc::stopped});
      }
    });
    for (parcel::question& each : unsent.questions) {
      each.reply.release()->fail(why);
    }
  }

  context& ctx_;
  std::shared_ptr<outbound_queue> queue_;
  const definition& kind_;

  std::optional<v1::ActorRef> owner_; // As the registry has it.
  shard_door shard_;                  // That owner, once it has been greeted.
  std::string token_;
  promise<void> moved_;

  std::optional<parcel> in_hand_;
  shard_door on_the_way_to_;
  bool lost_on_the_way_ = false;
  std::vector<promise<void>> detaching_;
  std::map<std::uint64_t, asked> asks_;
  std::uint64_t next_ask_ = 0;
};

route_ref spawn_route(context& parent, const std::shared_ptr<outbound_queue>& queue) {
  const auto spawned = parent.spawn<route>(queue);
  queue->route = spawned;
  return spawned;
}

} // namespace weir::detail
