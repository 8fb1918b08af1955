#pragma once

#include "weir/actors/detail/letter.hpp"
#include <weir/v1/cluster.pb.h>

// The loss of one of these is no dead letter: it is sent again, or whoever waited is told.
namespace weir::detail {

template <class Message>
  requires(occurrences<Message, v1::Parcel, v1::Answer, v1::Detach, v1::Settle, v1::CatchUp,
                       v1::GrantLease, v1::RenewLease, v1::RevokeLease, v1::CompareAndSet,
                       v1::Poll> > 0)
inline constexpr bool is_hint<Message> = true;

} // namespace weir::detail
