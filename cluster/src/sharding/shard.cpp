#include "shard.hpp"

#include "delivery.hpp"

#include "weir/actors/when.hpp"

namespace weir::detail {
namespace {

v1::Receipt receipt(bool accepted) {
  v1::Receipt made;
  made.set_accepted(accepted);
  return made;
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

  shard(context& ctx, std::shared_ptr<const definition> kind,
        std::shared_ptr<const route_table> own_routes)
      : ctx_{ctx}, kind_{std::move(kind)}, own_routes_{std::move(own_routes)},
        senders_{ctx, kind_->self} {}

  void on(open_shard asked) {
    closed_ = std::move(asked.closed);
    entities_.emplace(ctx_, *kind_, std::move(asked.granted));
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
    if (parcel.has_greeting()) {
      v1::Receipt welcome = receipt(entities_ && entities_->takes_pressing_messages()
                                    && !guarded([&] { senders_.add(parcel.greeting()); }));
      welcome.set_closing(entities_ && !entities_->takes_messages());
      reply.set(std::move(welcome));
      return {};
    }
    std::shared_ptr<known_sender> from = senders_.find(parcel.sender());
    if (!from || !entities_
        || !(parcel.pressing() ? entities_->takes_pressing_messages()
                               : entities_->takes_messages())) {
      reply.set(receipt(false));
      return {};
    }
    // Nothing can close the shard before this handler ends, so the next parcel can set out now.
    if (from->crowded.empty() || parcel.pressing()) {
      reply.set(receipt(true));
    } else {
      ctx_.launch(accept_when_room(std::exchange(from->crowded, {}),
                                   kind_->options.mailbox_capacity, std::move(reply)));
    }
    return deliver(parcel, std::move(from), *entities_, kind_);
  }

  void on(detach_senders /*asked*/, promise<void> done) {
    const duration patience = done.deadline() - now();
    ctx_.launch(fulfil_later(std::move(done), senders_.detach(patience)));
  }

private:
  void finish_closing() {
    if (entities_->has_closed()) {
      ctx_.launch(fulfil_later(std::move(closed_), give_back(entities_->take_unhandled(), senders_,
                                                             *own_routes_, entities_->held())));
      entities_.reset();
    }
  }

  context& ctx_;
  std::shared_ptr<const definition> kind_;
  std::shared_ptr<const route_table> own_routes_;
  sender_list senders_;
  std::optional<population> entities_;
  promise<void> closed_;
};

shard_ref spawn_shard(context& parent, std::shared_ptr<const definition> kind,
                      std::shared_ptr<const route_table> own_routes) {
  return parent.spawn<shard>(std::move(kind), std::move(own_routes));
}

} // namespace weir::detail
