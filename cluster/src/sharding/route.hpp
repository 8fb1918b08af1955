#pragma once

#include "outbound.hpp"

// The actor that carries a member's messages to one shard, wherever that is.
namespace weir::detail {

/// The shard has a new owner, or none.
struct owner_changed : hint {
  std::optional<v1::ActorRef> owner;
};

/// Answered once what has been sent so far has been delivered or given up.
struct flush_routes {
  bool last = false; ///< The route stops soon after.
};

using route_ref = ref<protocol<void(owner_changed), void(flush_routes)>>;

/// Sets `queue->route`.
route_ref spawn_route(context& parent, const std::shared_ptr<outbound_queue>& queue);

} // namespace weir::detail
