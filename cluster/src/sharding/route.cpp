#include "route.hpp"

#include "core.hpp"
#include "introduction.hpp"
#include "open_asks.hpp"

#include "weir/actors/detail/supervised.hpp"

#include <fmt/core.h>

namespace weir::detail {

class route {
public:
  using protocol = weir::protocol<void(parcel_waiting), void(owner_changed), void(flush_routes),
                                  void(v1::Answer), void(v1::GivenBack), void(v1::Detach)>;

  route(context& ctx, std::shared_ptr<outbound_queue> queue)
      : ctx_{ctx}, queue_{std::move(queue)}, kind_{queue_->kind()},
        owner_{kind_.self, ctx.self(this)} {}

  route(const route&) = delete;
  route& operator=(const route&) = delete;

  ~route() {
    const error why = queue_->refuse(has_left());
    drop_given_back();
    bury(queue_->clear(), why);
    asks_.fail({}, {errc::interrupted, why.what()});
  }

  void on(parcel_waiting /*notice*/) { ctx_.launch(pump()); }

  void on(flush_routes asked, promise<void> done) {
    ending_ = asked.last;
    queue_->flush(std::move(done));
  }

  void on(owner_changed news) { owner_.set_owner(std::move(news.owner)); }
  void on(const v1::Answer& answer) { asks_.answer(answer); }

  // If its ask has failed meanwhile, the outcome was unknown, so the message may still be handled.
  void on(const v1::GivenBack& returned) {
    const v1::EntityItem& item = returned.item();
    if (item.entity().size() > max_id_bytes || kind_.codec_for(item.type()) == nullptr) {
      report(home(), dead_letter{kind_.options.name, "a remote message", errc::wrong_type});
      return;
    }
    if (given_back_.empty()
        || given_back_.back().items.size() + item.ByteSizeLong()
               > kind_.parcel_limit(parcel_bytes)) {
      given_back_.emplace_back();
    }
    auto asked = asks_.take(returned.ask());
    given_back_.back().add({item.entity(), asked ? v1::EntityItem::ASK : v1::EntityItem::TELL,
                            item.type(), item.payload(), item.trace()},
                           nullptr);
    if (asked) {
      given_back_.back().questions.push_back({std::move(asked->reply), asked->codec});
    }
  }

  void on(const v1::Detach& asked, promise<void> done) {
    owner_.forget();
    all_given_back_ = all_given_back_ || asked.gives_back();
    detach(std::move(done));
  }

private:
  [[nodiscard]] runtime& home() const noexcept { return endpoint_of(ctx_).home(); }

  task<> pump() {
    while (queue_->has_more()) {
      if (owner_.door() && !owner_.closing()) {
        co_await send(queue_->take());
      } else if (parcel pressing = owner_.door() ? queue_->take_pressing() : parcel{};
                 !pressing.items.empty()) {
        co_await send(std::move(pressing));
      } else {
        co_await owner_.greet();
        if (const shard_door door = owner_.door()) {
          ctx_.watch(door, [this, door](const exit_reason& reason) { lost(door, reason.cause()); });
        }
      }
    }
  }

  task<> send(parcel sent) {
    const shard_door door = on_the_way_to_ = owner_.door();
    const std::uint64_t first_ask = asks_.next_number();
    lost_on_the_way_ = false;
    result<v1::Receipt> receipt;
    if (sent.items.empty()) {
      receipt->set_accepted(true);
    } else {
      receipt = co_await ask_quietly(door, wrap(sent));
    }
    on_the_way_to_ = {};

    const bool accepted = receipt && receipt->accepted();
    accepted ? owner_.hurry() : owner_.forget();
    if (receipt ? !accepted : receipt.error().never_handled()) {
      sent.questions = asks_.take_since(first_ask);
      queue_->put_back(std::move(sent));
    } else {
      last_taker_ = door;
      asks_.leave_with(door, first_ask);
      if (!accepted || lost_on_the_way_) {
        lost(door, receipt ? error{errc::connection_lost, "its link broke"} : receipt.error());
      }
      for (promise<void>& each : sent.flushes) {
        each.set();
      }
    }
    for (promise<void>& each : std::exchange(detaching_, {})) {
      detach(std::move(each));
    }
  }

  // The answers may come before the receipt, so the questions are listed now.
  v1::Parcel wrap(parcel& sent) {
    v1::Parcel wrapped;
    wrapped.set_sender(owner_.token());
    wrapped.set_pressing(owner_.closing());
    wrapped.set_items(sent.items);
    wrapped.set_first_ask(asks_.next_number());
    for (parcel::question& each : std::exchange(sent.questions, {})) {
      wrapped.add_timeout_microseconds(
          microseconds_until(each.reply->asker_deadline, endpoint_of(ctx_).engine()));
      asks_.add(std::move(each));
    }
    return wrapped;
  }

  /// What an owner has given back is older than a parcel on the way to it, so it waits for that.
  void detach(promise<void> done) {
    if (on_the_way_to_) {
      detaching_.push_back(std::move(done));
      return;
    }
    if (!std::exchange(all_given_back_, false)) {
      done.set();
      return;
    }
    if (ending_ && !given_back_.empty() && queue_->backlog() == 0) {
      drop_given_back(); // No flush would wait for it, so the owner keeps it.
      done.fail(has_left());
    }
    for (; !given_back_.empty(); given_back_.pop_back()) {
      queue_->put_back(std::move(given_back_.back()));
    }
    done.set();
  }

  void drop_given_back() {
    for (parcel& each : std::exchange(given_back_, {})) {
      for (parcel::question& asked : each.questions) {
        asked.reply.release()->fail({errc::interrupted, has_left().what()});
      }
    }
  }

  void lost(const shard_door& door, const error& why) {
    lost_on_the_way_ = lost_on_the_way_ || on_the_way_to_ == door;
    if (owner_.door() == door) {
      owner_.forget();
    }
    asks_.fail(door,
               {errc::connection_lost, fmt::format("the owner of a shard of \"{}\" was lost: {}",
                                                   kind_.options.name, why.what())});
    all_given_back_ = all_given_back_ || door == last_taker_;
    detach({});
  }

  void bury(std::deque<parcel> unsent, const error& why) const {
    for (parcel& each : unsent) {
      for_each_item(each.items, [&](const entity_item& item) {
        if (item.is_message()) {
          report(home(), dead_letter{kind_.path_of(item.entity),
                                     kind_.codec_for(item.type)->kind->name, errc::stopped});
        }
      });
      for (parcel::question& asked : each.questions) {
        asked.reply.release()->fail(why);
      }
    }
  }

  context& ctx_;
  std::shared_ptr<outbound_queue> queue_;
  const definition& kind_;
  introduction owner_;
  open_asks asks_;

  shard_door on_the_way_to_;
  shard_door last_taker_;
  bool lost_on_the_way_ = false;
  bool ending_ = false;
  std::deque<parcel> given_back_;
  bool all_given_back_ = false; // Put back in parts, the later would come first.
  std::vector<promise<void>> detaching_;
};

route_ref spawn_route(context& parent, const std::shared_ptr<outbound_queue>& queue) {
  const auto spawned = parent.spawn<route>(queue);
  queue->route = spawned;
  return spawned;
}

} // namespace weir::detail
