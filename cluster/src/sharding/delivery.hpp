#pragma once

#include "population.hpp"
#include "senders.hpp"

namespace weir::detail {

/// Gives each item of a parcel to its entity, in turns. One that cannot be read fails alone.
task<> deliver(const v1::Parcel& parcel, std::shared_ptr<known_sender> from, population& to,
               const std::shared_ptr<const definition>& kind);

} // namespace weir::detail
