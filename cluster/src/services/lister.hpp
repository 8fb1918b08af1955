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

/// Takes a relay that has no subscriber left out of the registry, and stops it once all have heard.
struct retire_relay : hint {
  std::string key;
  any_ref relay;
};

/// Has others choose this member's replicas only if they find no other.
struct discourage_use : hint {};

/// Withdraws every service and subscription. Answered once the other members have heard, and have
/// no routed ask waiting here.
struct retire_services {};

using lister_ref = ref<protocol<void(list_replica), void(unlist_service), void(retire_relay),
                                void(discourage_use), void(retire_services)>>;

lister_ref spawn_lister(context& parent, std::shared_ptr<cluster_core> core);

/// These ask the member's lister. A stream has no `actor`.
future<> list_in(const cluster_core& core, const std::string& folder, const any_ref& actor,
                 const v1::ActorRef& packed);
future<> unlist_from(const cluster_core& core, const std::string& service);

} // namespace weir::detail
