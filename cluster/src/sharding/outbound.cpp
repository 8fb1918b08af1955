#include "outbound.hpp"

#include "weir/actors/detail/supervised.hpp"
#include "weir/actors/trace.hpp"

#include <fmt/core.h>

namespace weir::detail {
namespace {

constexpr std::size_t flood_bytes = 8 * parcel_bytes;

/// `send` waits while this many are ready to go.
constexpr std::size_t window_parcels = 3;

any_ref ref_to(context* actor) {
  return actor != nullptr ? actor->self() : any_ref{};
}

context* actor_at(const any_ref& actor) {
  return actor ? &context_of(actor.endpoint()) : nullptr;
}

} // namespace

bool outbound_queue::offer(std::string_view id, const outgoing& sent) noexcept {
  const definition::message_type& type = kind_->type_of(*sent.message);
  return sent.offer(*type.codec, kind_->max_payload_bytes, [&](std::string_view payload) {
    std::unique_lock lock{mutex_};
    if (closed_) {
      closed_->raise();
    }
    if (sent.policy == when_full::hold || (has_room() && senders_.empty())) {
      put({.entity = id, .type = type.hash, .payload = payload}, *type.codec, *sent.message,
          running_actor);
      if (sent.admitted != nullptr) {
        sent.admitted->set();
      }
    } else if (sent.policy == when_full::wait) {
      senders_.push_back({endpoint_ptr{&sent.target},
                          {sent.target, std::move(sent.message), std::move(*sent.admitted)},
                          std::string{id},
                          std::string{payload},
                          ref_to(running_actor)});
    } else {
      return false;
    }
    wake(lock);
    return true;
  });
}

void outbound_queue::signal(const entity_item& item) noexcept {
  static_cast<void>(guarded([&] {
    std::unique_lock lock{mutex_};
    if (!closed_) {
      parcel_for(item.entity.size()).add(item, running_actor);
      wake(lock);
    }
  }));
}

bool outbound_queue::has_room() const noexcept {
  return parcels_.empty()
         || (parcels_.size() < window_parcels
             && total_bytes_->load(std::memory_order_relaxed)
                    < kind_->options.max_buffered_bytes / 2);
}

void outbound_queue::put(entity_item item, const signature_codec& codec, letter& message,
                         context* from) {
  parcel& last = parcel_for(item.entity.size() + item.payload.size());
  const std::string trace = message.type.traced() ? trace_bytes(message) : std::string{};
  item.trace = trace;
  item.kind = message.reply ? v1::EntityItem::ASK : v1::EntityItem::TELL;
  last.add(item, from);
  // With hundreds of shards written in turn, the next lines would be cold, and the unlock would
  // wait.
  for (const std::size_t ahead : {64U, 128U}) {
    __builtin_prefetch(
        last.items.data() + std::min(last.items.size() + ahead, last.items.capacity()), 1);
  }
  if (message.reply) {
    last.questions.push_back({std::move(message.reply), &codec, ref_to(from)});
  }
}

void outbound_queue::admit(sender& waiting) {
  if (owned<letter> message = waiting.waiting.admit()) {
    const definition::message_type& type = kind_->type_of(*message);
    const entity_item item{.entity = waiting.id, .type = type.hash, .payload = waiting.payload};
    if (const auto refusal =
            guarded([&] { put(item, *type.codec, *message, actor_at(waiting.actor)); })) {
      turn_back(*waiting.target, std::move(message), nullptr, *refusal);
    }
  }
}

// Only full parcels are counted, which keeps the shared count off most messages' path.
parcel& outbound_queue::parcel_for(std::size_t bytes) {
  if (!parcels_.empty()) {
    parcel& last = parcels_.back();
    if (last.items.size() + bytes <= kind_->parcel_limit(parcel_bytes)) [[likely]] {
      return last;
    }
    if (total_bytes_->load(std::memory_order_relaxed) >= kind_->options.max_buffered_bytes) {
      throw error{errc::mailbox_full,
                  fmt::format("more than max_buffered_bytes wait for \"{}\"", kind_->options.name)};
    }
    last_size_ = last.counted_bytes = last.items.size();
    total_bytes_->fetch_add(last.counted_bytes, std::memory_order_relaxed);
  }
  parcel& added = parcels_.emplace_back();
  added.items.reserve(std::min(last_size_, parcel_bytes) + max_field_header_bytes * 5);
  return added;
}

void outbound_queue::wake(std::unique_lock<std::mutex>& lock) {
  if (std::exchange(route_is_idle_, false)) {
    lock.unlock();
    route.tell(parcel_waiting{});
  }
}

std::size_t outbound_queue::backlog() const {
  const std::scoped_lock lock{mutex_};
  std::size_t items = senders_.size();
  for (const parcel& each : parcels_) {
    for_each_item(each.items, [&items](const entity_item& /*item*/) { ++items; });
  }
  return items;
}

bool outbound_queue::has_more() {
  const std::scoped_lock lock{mutex_};
  route_is_idle_ = parcels_.empty();
  return !route_is_idle_;
}

parcel outbound_queue::take() {
  std::list<sender> admitted; // Destroyed outside the lock, as each may hold this queue.
  const std::scoped_lock lock{mutex_};
  parcel next = std::move(parcels_.front());
  parcels_.pop_front();
  last_size_ = next.items.size();
  // Only a flood of tells gets this far ahead, and then fewer round trips help it most.
  const std::size_t most = kind_->parcel_limit(flood_bytes);
  for (; parcels_.size() > window_parcels
         && next.items.size() + parcels_.front().items.size() <= most;
       parcels_.pop_front()) {
    next.items.reserve(most);
    next.absorb(parcels_.front());
  }
  total_bytes_->fetch_sub(std::exchange(next.counted_bytes, 0), std::memory_order_relaxed);
  while (!senders_.empty() && has_room()) {
    admit(senders_.front());
    admitted.splice(admitted.end(), senders_, senders_.begin());
  }
  return next;
}

parcel outbound_queue::take_pressing() {
  std::list<sender> admitted;
  const std::scoped_lock lock{mutex_};
  const std::vector<const context*> pressed = stopping_and_waiting();
  for (auto each = senders_.begin(); each != senders_.end();) {
    if (const auto place = each++; std::ranges::binary_search(pressed, actor_at(place->actor))) {
      admit(*place);
      admitted.splice(admitted.end(), senders_, place);
    }
  }
  return take_from(pressed, parcels_, kind_->parcel_limit(parcel_bytes));
}

std::vector<const context*> outbound_queue::stopping_and_waiting() const {
  std::vector<const context*> found;
  const auto consider = [&found](const any_ref& actor, bool waits) {
    if (waits && actor && is_stopping(actor.endpoint())) {
      found.push_back(actor_at(actor));
    }
  };
  for (const sender& each : senders_) {
    consider(each.actor, each.waiting.wanted());
  }
  for (const parcel& each : parcels_) {
    for (const parcel::question& asked : each.questions) {
      consider(asked.asker, !asked.reply->abandoned());
    }
  }
  std::ranges::sort(found);
  return found;
}

void outbound_queue::put_back(parcel unsent) {
  std::unique_lock lock{mutex_};
  parcels_.push_front(std::move(unsent));
  wake(lock);
}

void outbound_queue::flush(promise<void> done) {
  const std::scoped_lock lock{mutex_};
  if (route_is_idle_) {
    done.set();
  } else {
    (parcels_.empty() ? parcels_.emplace_back() : parcels_.back())
        .flushes.push_back(std::move(done));
  }
}

error outbound_queue::refuse(const error& why) {
  const std::scoped_lock lock{mutex_};
  closed_ = closed_.value_or(why);
  return *closed_;
}

std::deque<parcel> outbound_queue::clear() {
  std::list<sender> refused;
  const std::scoped_lock lock{mutex_};
  refused.swap(senders_);
  return std::exchange(parcels_, {});
}

} // namespace weir::detail
