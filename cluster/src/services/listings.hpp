#pragma once

#include "keys.hpp"
#include "messages.hpp"
#include "view.hpp"

#include "weir/cluster/detail/router.hpp"
#include "weir/cluster/service.hpp"
#include "weir/remote/detail/wire_format.hpp"

namespace weir::detail {

inline std::string service_folder(const std::string& name) {
  return keys::folder(keys::services, name);
}

/// An actor's path is its own on its node, so listing it twice is once. A stream has no `actor`.
inline std::string replica_key(const std::string& folder, const std::string& address,
                               const v1::ActorRef& actor) {
  return folder + address + '/' + actor.path() + '@' + actor.address();
}

inline listing listing_in(const record& found) {
  const auto replica = parsed<v1::ReplicaRecord>(found.value);
  return {found.key, replica.address(), replica.actor(), replica.leaving()};
}

} // namespace weir::detail
