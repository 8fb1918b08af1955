#pragma once

#include "doors.hpp"
#include "outbound.hpp"
#include "tenure.hpp"

// The actor that hosts one shard's entities on a member, whenever that member owns it.
namespace weir::detail {

struct open_shard : hint {
  tenure granted;

  /// Completed once it has been closed, and its entities have gone.
  promise<void> closed;
};

struct close_shard : hint {
  bool abandon;
};

/// Answered once no other member has a parcel on the way here.
struct detach_senders {};

using shard_ref = ref<
    protocol<v1::Receipt(v1::Parcel), void(open_shard), void(close_shard), void(detach_senders)>>;

shard_ref spawn_shard(context& parent, std::shared_ptr<const definition> kind,
                      std::shared_ptr<const route_table> own_routes);

} // namespace weir::detail
