#pragma once

#include "definition.hpp"
#include "lease.hpp"

namespace weir::detail {

/// Makes an object for `kind.fenced`. Throws if the lease, which must outlive it, has lapsed.
void* construct_fenced(const entity_kind& kind, context& ctx, ownership owned, const lease& held);

} // namespace weir::detail
