#include "outbound.hpp"

#include "weir/actors/trace.hpp"

#include <fmt/core.h>

namespace weir::detail {
namespace {

/// Small enough to stay in a core's cache, and to bound what a lost connection takes with it.
constexpr std::size_t parcel_bytes = std::size_t{64} * 1024;

constexpr std::size_t flood_bytes = 8 * parcel_bytes;

/// `send` waits while this many are ready to go.
constexpr std::size_t window_parcels = 3;

} // namespace

void parcel::absorb(parcel& later) {
  items += later.items;
  std::ranges::move(later.questions, std::back_inserter(questions));
  std::ranges::move(later.flushes, std::back_inserter(flushes));
  counted_bytes += later.counted_bytes;
}

bool outbound_queue::offer(std::string_view id, const outgoing& sent) noexcept {
  const definition::message_type& type = kind_->type_of(*sent.message);
  return sent.offer(*type.codec, kind_->max_payload_bytes, [&](std::string_view payload) {
    std::unique_lock lock{mutex_};
    if (closed_) {
      closed_->raise();
    }
    if (sent.policy == when_full::hold || (has_room() && senders_.empty())) {
      put(id, type, *sent.message, payload);
      if (sent.admitted != nullptr) {
        sent.admitted->set();
      }
    } else if (sent.policy == when_full::wait) {
      senders_.push_back({endpoint_ptr{&sent.target},
                          {sent.target, std::move(sent.message), std::move(*sent.admitted)},
                          std::string{id},
                          std::string{payload}});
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
      item.write(parcel_for(item.entity.size()).items);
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

void outbound_queue::put(std::string_view id, const definition::message_type& type, letter& message,
                         std::string_view payload) {
  parcel& last = parcel_for(id.size() + payload.size());
  const std::string trace = message.type.traced() ? trace_bytes(message) : std::string{};
  entity_item{id, message.reply ? v1::EntityItem::ASK : v1::EntityItem::TELL, type.hash, payload,
              trace}
      .write(last.items);
  // With hundreds of shards written in turn, the next line would be cold, and the unlock would
  // wait.
  __builtin_prefetch(last.items.data() + std::min(last.items.size() + 64, last.items.capacity()),
                     1);
  if (message.reply) {
    last.questions.push_back({std::move(message.reply), type.codec});
  }
}

// Only full parcels are counted, which keeps the shared count off most messages' path.
parcel& outbound_queue::parcel_for(std::size_t bytes) {
  if (!parcels_.empty()) {
    parcel& last = parcels_.back();
    if (last.items.size() + bytes <= std::min(parcel_bytes, kind_->max_payload_bytes / 2))
        [[likely]] {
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
  std::vector<sender> admitted; // Destroyed outside the lock, as each may hold this queue.
  const std::scoped_lock lock{mutex_};
  parcel next = std::move(parcels_.front());
  parcels_.pop_front();
  last_size_ = next.items.size();
  // Only a flood of tells gets this far ahead, and then fewer round trips help it most.
  const std::size_t most = std::min(flood_bytes, kind_->max_payload_bytes / 2);
  for (; parcels_.size() > window_parcels
         && next.items.size() + parcels_.front().items.size() <= most;
       parcels_.pop_front()) {
    next.items.reserve(most);
    next.absorb(parcels_.front());
  }
  total_bytes_->fetch_sub(next.counted_bytes, std::memory_order_relaxed);
  while (!senders_.empty() && has_room()) {
    sender& first = admitted.emplace_back(std::move(senders_.front()));
    senders_.pop_front();
    if (owned<letter> message = first.waiting.admit()) {
      if (const auto refusal =
              guarded([&] { put(first.id, kind_->type_of(*message), *message, first.payload); })) {
        turn_back(*first.target, std::move(message), nullptr, *refusal);
      }
    }
  }
  return next;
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
  std::deque<sender> refused;
  const std::scoped_lock lock{mutex_};
  refused.swap(senders_);
  return std::exchange(parcels_, {});
}

} // namespace weir::detail
