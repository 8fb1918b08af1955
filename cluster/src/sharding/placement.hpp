#pragma once

#include "route.hpp"
#include "shard.hpp"

// The actor that follows the registry for one singleton or kind of entity. It claims the shards
// that belong to its member, and tells the routes where each shard is.
namespace weir::detail {

class cluster_core;

/// Answered once this member has stopped all its entities of this kind, for good.
struct hand_over {};

using placement_ref = ref<protocol<void(hand_over), void(flush_routes), void(detach_senders)>>;

std::shared_ptr<const route_table> start_placement(const std::shared_ptr<cluster_core>& core,
                                                   placement_options options, entity_kind kind,
                                                   bool singleton);

} // namespace weir::detail
