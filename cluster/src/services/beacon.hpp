#pragma once

#include "weir/actors/context.hpp"
#include "weir/remote/peer.hpp"

// The actor that each member exposes to the others.
namespace weir::detail {

class cluster_core;

void start_beacon(context& parent, const std::shared_ptr<cluster_core>& core);

/// Finishes once the member answers, and throws if it cannot be reached.
task<> hail(peer member);

/// A router holds this while it may pick a replica at `address`, or waits for one's answer.
std::shared_ptr<void> use_of_replicas_at(cluster_core& core, const std::string& address);

/// Finishes once the member holds no use of the replicas at `address`, or has had its time.
task<> await_no_use(peer member, std::string address, duration patience_to_reach);

std::vector<peer> other_members(const cluster_core& core);

/// Finishes once each other member has the registry's changes up to `revision`, cannot be reached,
/// or has used up `patience`.
task<> await_all_heard(cluster_core& core, std::uint64_t revision, duration patience);

} // namespace weir::detail
