#pragma once

#include "messages.hpp"

#include "weir/actors/context.hpp"

// The actor that keeps a member's replicas and subscriptions in the registry.
namespace weir::detail {

class cluster_core;

/// Answered once the registry has it. It stays until `actor`, if there is one, stops.
struct list_replica : hint {
  std::string key;
  v1::ReplicaRecord replica;
  any_ref actor;
};

/// Answered once the registry has none of this member's replicas of the service.
struct unlist_service : hint {
  std::string name;
};

/// Has others choose this member's replicas only if they find no other.
struct discourage_use : hint {};

/// Withdraws every service. Answered once the other members have no routed ask waiting here.
struct retire_services {};

using lister_ref = ref<protocol<void(list_replica), void(unlist_service), void(discourage_use),
                                void(retire_services)>>;

lister_ref spawn_lister(context& parent, std::shared_ptr<cluster_core> core);

} // namespace weir::detail
