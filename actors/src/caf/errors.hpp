#pragma once

#include "weir/actors/exit_reason.hpp"

#include <caf/fwd.hpp>

namespace weir::detail {

caf::error to_native(const error& failure);
caf::error to_native(const exit_reason& reason);

exit_reason from_native(const caf::error& reason);

} // namespace weir::detail
