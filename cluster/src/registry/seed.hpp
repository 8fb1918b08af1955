#pragma once

#include "messages.hpp"

#include "weir/cluster/registry.hpp"

// The actor that holds the embedded registry.
namespace weir::detail {

inline const std::string seed_name = "weir.registry";

using seed_ref = ref<
    protocol<v1::Outcome(v1::GrantLease), v1::Outcome(v1::RenewLease), v1::Outcome(v1::RevokeLease),
             v1::Outcome(v1::CompareAndSet), v1::RegistryChanges(v1::Poll)>>;

/// Starts it, and exposes it as `seed_name`.
seed_ref start_seed(context& owner, const node& self, const cluster_options& options);

inline void to_wire(const registry::record& from, v1::RegistryRecord& into) {
  into.set_key(from.key);
  into.set_value(from.value);
  into.set_revision(from.revision);
  into.set_lease(from.lease);
  into.set_erased(from.erased);
}

inline registry::record from_wire(const v1::RegistryRecord& from) {
  return {from.key(), from.value(), from.revision(), from.lease(), from.erased()};
}

} // namespace weir::detail
