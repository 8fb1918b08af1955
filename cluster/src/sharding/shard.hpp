#pragma once

#include "definition.hpp"
#include "lease.hpp"
#include "messages.hpp"

// The actor that hosts one shard's entities on a member, whenever that member owns it.
namespace weir::detail {

/// What other members can send to a shard, and what it can send back.
using shard_door = ref<protocol<v1::Receipt(v1::Parcel)>>;
using sender_door = ref<protocol<void(v1::Answer), void(v1::Detach)>>;

struct open_shard : hint {
  std::shared_ptr<const lease> held;
  std::uint64_t token;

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

shard_ref spawn_shard(context& parent, std::shared_ptr<const definition> kind);

} // namespace weir::detail
