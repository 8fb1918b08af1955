#pragma once

#include "definition.hpp"
#include "parcel.hpp"

#include "weir/actors/detail/waiting_send.hpp"
#include "weir/remote/detail/outgoing.hpp"

#include <list>
#include <mutex>

namespace weir::detail {

/// Tells a route that its queue is no longer empty.
struct parcel_waiting : hint {};

/// What a member has for one shard and has not sent yet. Any thread adds to it, and the shard's
/// route takes from it. Messages gather while a parcel is on its way, which batches them without
/// adding delay.
class outbound_queue {
public:
  /// `total_bytes` is shared by all the shards of one kind.
  outbound_queue(std::shared_ptr<const definition> kind,
                 std::shared_ptr<std::atomic<std::size_t>> total_bytes)
      : kind_{std::move(kind)}, total_bytes_{std::move(total_bytes)} {}

  /// Returns false if the message is still the caller's.
  bool offer(std::string_view id, const outgoing& sent) noexcept;

  /// Adds an item that is not a message.
  void signal(const entity_item& item) noexcept;

  [[nodiscard]] std::size_t backlog() const;
  [[nodiscard]] const definition& kind() const noexcept { return *kind_; }

  // For the route.

  /// False if nothing waits. The next message then wakes the route.
  bool has_more();
  parcel take();

  /// Takes, ahead of the rest, what was sent by actors that are stopping and wait for the shard.
  parcel take_pressing();

  /// Makes it the next to go.
  void put_back(parcel unsent);

  void flush(promise<void> done);

  /// Turns back each message from now on. The first reason stands, and is returned.
  error refuse(const error& why);

  /// Gives what was left.
  std::deque<parcel> clear();

  /// Set once, before anything else.
  receiver<parcel_waiting> route;

private:
  struct sender {
    endpoint_ptr target;
    waiting_send waiting;
    std::string id;
    std::string payload;
    any_ref actor;
  };

  [[nodiscard]] bool has_room() const noexcept;
  [[nodiscard]] std::vector<const context*> stopping_and_waiting() const;
  void put(entity_item item, const signature_codec& codec, letter& message, context* from);
  void admit(sender& waiting);
  parcel& parcel_for(std::size_t bytes);
  void wake(std::unique_lock<std::mutex>& lock);

  std::shared_ptr<const definition> kind_;
  std::shared_ptr<std::atomic<std::size_t>> total_bytes_; // A limit that guards no other memory.

  mutable std::mutex mutex_;
  std::deque<parcel> parcels_;
  std::list<sender> senders_;
  std::size_t last_size_ = 0;
  bool route_is_idle_ = true;
  std::optional<error> closed_;
};

/// The queue of each shard.
class route_table {
public:
  explicit route_table(runtime& shared) noexcept : home{shared} {}

  runtime& home; // A route knows it too, but in memory that another core has.
  std::vector<std::shared_ptr<outbound_queue>> queues;
};

} // namespace weir::detail
