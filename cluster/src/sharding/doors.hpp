#pragma once

#include "messages.hpp"

#include "weir/actors/ref.hpp"

namespace weir::detail {

/// What other members can send to a shard, and what it can send back.
using shard_door = ref<protocol<v1::Receipt(v1::Parcel)>>;
using sender_door = ref<protocol<void(v1::Answer), void(v1::GivenBack), void(v1::Detach)>>;

} // namespace weir::detail
