#pragma once

#include "weir/actors/ref.hpp"
#include "weir/cluster/registry.hpp"

// The actor that speaks to the registry for a member. It keeps the lease, the view, and the
// member's own records.
namespace weir::detail {

class cluster_core;

/// What to do while the key is under another lease.
enum class if_taken : bool {
  wait,
  replace, ///< If it is older than this member's lease, and so from an earlier run of this node.
};

/// Keeps a record in the registry, under each lease that the member gets, or takes it out.
struct want : hint {
  std::string key;
  std::optional<std::string> value;
  if_taken taken = if_taken::replace;

  /// Completed once the view agrees.
  promise<void> seen{};
};

/// Gives up the lease, and with it every record.
struct resign {};

using agent_ref = ref<protocol<void(want), void(resign)>>;

agent_ref spawn_agent(context& parent, std::shared_ptr<cluster_core> core,
                      std::unique_ptr<registry> keeper);

} // namespace weir::detail
