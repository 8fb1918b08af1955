#include "shard.hpp"

#include "items.hpp"
#include "population.hpp"

#include "weir/actors/detail/supervised.hpp"
#include "weir/actors/engine.hpp"
#include "weir/actors/trace.hpp"
#include "weir/actors/when.hpp"
#include "weir/remote/detail/letters.hpp"
#include "weir/remote/detail/when_done.hpp"

#include <fmt/core.h>

namespace weir::detail {
namespace {

/// Then the entities run, on this core, while their messages are in its cache.
constexpr std::size_t items_per_turn = 128;

v1::Receipt receipt(bool accepted) {
  v1::Receipt made;
  made.set_accepted(accepted);
  return made;
}

void send_failure(const sender_door& to, std::uint64_t ask, const error& failure,
                  const std::string& this_node) {
  v1::Answer answer;
  answer.set_ask(ask);
  to_wire(failure, this_node, *answer.mutable_failure());
  to.tell(std::move(answer));
}

/// Gives the receipt once the entities have caught up. A mailbox tells only a sender with a message
/// in hand that it has room, so this looks from time to time.
task<> accept_when_room(std::vector<any_ref> crowded, std::size_t capacity,
                        promise<v1::Receipt> reply) {
  constexpr backoff pace{.first = std::chrono::microseconds{200},
                         .longest = std::chrono::milliseconds{50},
                         .jitter = 0};
  std::uint64_t looks = 0;
  for (const any_ref& each : crowded) {
    while (each.endpoint().alive() && each.endpoint().backlog() > capacity) {
      co_await sleep(pace.delay(++looks, 0));
    }
  }
  reply.set(receipt(true));
}

} // namespace

class shard {
public:
  using protocol = weir::protocol<v1::Receipt(v1::Parcel), void(open_shard), void(close_shard),
                                  void(detach_senders), void(entity_ended)>;

  shard(context& ctx, std::shared_ptr<const definition> kind) : ctx_{ctx}, kind_{std::move(kind)} {}

  void on(open_shard asked) {
    closed_ = std::move(asked.closed);
    entities_.emplace(ctx_, *kind_, std::move(asked.held), asked.token);
  }

  void on(close_shard asked) {
    if (entities_) {
      asked.abandon ? entities_->abandon() : entities_->close();
      finish_closing();
    }
  }

  void on(const entity_ended& notice) {
    entities_->ended(notice);
    finish_closing();
  }

  task<> on(const v1::Parcel& parcel, promise<v1::Receipt> reply) {
    const auto sender = senders_.find(parcel.sender());
    if (!entities_ || !entities_->takes_messages()
        || (!parcel.has_greeting() && sender == senders_.end())) {
      reply.set(receipt(false));
      return {};
    }
    if (parcel.has_greeting()) {
      reply.set(receipt(!guarded([&] { greet(parcel.greeting()); })));
      return {};
    }
    // Nothing can close the shard before this handler ends, so the next parcel can set out now.
    if (std::vector<any_ref>& crowded = sender->second->crowded; crowded.empty()) {
      reply.set(receipt(true));
    } else {
      ctx_.launch(accept_when_room(std::exchange(crowded, {}), kind_->options.mailbox_capacity,
                                   std::move(reply)));
    }
    return unpack({parcel, sender->second, caller_in_hand()});
  }

  void on(detach_senders /*asked*/, promise<void> done) {
    std::vector<try_future<>> answers;
    for (const auto& [token, each] : senders_) {
      if (each->door.endpoint().alive()) {
        answers.push_back(each->door.try_ask(v1::Detach{}, done.deadline() - now()));
      }
    }
    ctx_.launch(fulfil_later(std::move(done), when_all(std::move(answers))));
  }

private:
  struct sender_state {
    sender_door door;
    std::vector<any_ref> crowded{}; ///< The entities that its last parcel left over capacity.
  };

  struct delivery {
    const v1::Parcel& parcel;
    std::shared_ptr<sender_state> from;
    const std::string* caller;
    int asks = 0; ///< So far.
  };

  void finish_closing() {
    if (entities_->has_closed()) {
      entities_.reset();
      closed_.set();
    }
  }

  void greet(const v1::ActorRef& packed) {
    const sender_door sender = kind_->self.unpack<sender_door::protocol>(packed);
    senders_.try_emplace(packed.token(), std::make_shared<sender_state>(sender_state{sender}));
    ctx_.watch(sender, [this, token = packed.token()](const exit_reason& /*reason*/) {
      senders_.erase(token);
    });
  }

  task<> unpack(delivery work) {
    for (std::string_view rest = work.parcel.items(); !rest.empty();) {
      if (const auto malformed = guarded([&] {
            take_entity_items(rest, items_per_turn, [&](const entity_item& item) {
              item.is_message() ? open(item, work) : stop(item);
            });
          })) {
        report_refusal("", *malformed);
        co_return;
      }
      if (!rest.empty()) {
        endpoint_of(ctx_).engine().keep_local();
        co_await yield();
      }
    }
  }

  void open(const entity_item& item, delivery& work) {
    const v1::Parcel& parcel = work.parcel;
    const int place = work.asks;
    const bool asked =
        item.kind == v1::EntityItem::ASK && place < parcel.timeout_microseconds_size();
    const std::uint64_t ask = parcel.first_ask() + static_cast<std::uint64_t>(place);
    work.asks += asked ? 1 : 0;
    const auto refusal = guarded([&] {
      const signature_codec& codec = codec_of(item);
      owned<letter> message = open_letter(codec, item.payload, work.caller, SIZE_MAX);
      if (!item.trace.empty()) [[unlikely]] {
        set_trace_bytes(*message, item.trace);
      }
      if (asked) {
        answer(expect_reply(*message, codec, deadline_in(parcel.timeout_microseconds(place))),
               codec, work.from->door, ask);
      }
      deliver(item.entity, std::move(message), *work.from);
    });
    if (refusal) [[unlikely]] {
      report_refusal(item.entity, *refusal);
      if (asked) {
        send_failure(work.from->door, ask, *refusal, kind_->self.address());
      }
    }
  }

  void report_refusal(std::string_view id, const error& why) const {
    report(endpoint_of(ctx_).home(),
           dead_letter{kind_->path_of(id), "a remote message", why.code()});
  }

  [[nodiscard]] const signature_codec& codec_of(const entity_item& item) const {
    const signature_codec* codec = kind_->codec_for(item.type);
    if (codec == nullptr) {
      throw error{errc::wrong_type,
                  fmt::format("{} did not take a message that is not in its protocol",
                              kind_->path_of(item.entity))};
    }
    return *codec;
  }

  void answer(future_share reply, const signature_codec& codec, const sender_door& to,
              std::uint64_t ask) const {
    when_done(std::move(reply), [kind = kind_, &codec, to, ask](future_state& outcome) {
      if (outcome.failure) {
        send_failure(to, ask, *outcome.failure, kind->self.address());
        return;
      }
      v1::Answer answer;
      answer.set_ask(ask);
      if (const proto* value = codec.reply_in(outcome)) {
        if (const std::size_t size = value->ByteSizeLong(); size > kind->max_payload_bytes) {
          send_failure(to, ask, too_large(*value, size, kind->max_payload_bytes),
                       kind->self.address());
          return;
        }
        value->SerializeToString(answer.mutable_payload());
      }
      to.tell(std::move(answer));
    });
  }

  void deliver(std::string_view id, owned<letter> message, sender_state& from) {
    entity& target = entities_->at(id);
    target.quiet_sweeps = 0;
    target.actor.endpoint().tell(std::move(message));
    // The backlog is in memory that the entity's core has, so it is read only now and then.
    if (++target.messages == 0
        && target.actor.endpoint().backlog() > kind_->options.mailbox_capacity) {
      from.crowded.push_back(target.actor);
    }
  }

  void stop(const entity_item& item) {
    if (const entity* target = entities_->find(item.entity)) {
      if (item.kind == v1::EntityItem::DRAIN) {
        target->actor.drain();
      } else if (item.kind == v1::EntityItem::STOP) {
        target->actor.stop();
      } else if (item.kind == v1::EntityItem::KILL) {
        target->actor.kill();
      }
    }
  }

  context& ctx_;
  std::shared_ptr<const definition> kind_;
  std::optional<population> entities_;
  promise<void> closed_;
  // In order, so that a simulation repeats.
  std::map<std::string, std::shared_ptr<sender_state>> senders_;
};

shard_ref spawn_shard(context& parent, std::shared_ptr<const definition> kind) {
  return parent.spawn<shard>(std::move(kind));
}

} // namespace weir::detail
