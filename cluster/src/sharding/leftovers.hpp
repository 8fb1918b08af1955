#pragma once

#include "lease.hpp"
#include "outbound.hpp"
#include "senders.hpp"

namespace weir::detail {

struct unhandled_messages {
  std::string id;
  future<std::vector<owned<letter>>> letters;
};

/// Returns each message to the route that it came by, which sends it to the next owner ahead of all
/// that it has. If that route has gone, this member's does. The shard must stay claimed, under
/// `held`, until this has finished.
task<> give_back(std::vector<unhandled_messages> all, const sender_list& senders,
                 const route_table& own_routes, std::shared_ptr<const lease> held);

} // namespace weir::detail
