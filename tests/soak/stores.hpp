#pragma once

#include "layout.hpp"
#include "verdict.hpp"

namespace soak {

struct audit {
  std::size_t acknowledged = 0;
  strings lost;
};

/// Looks for all that was acknowledged to each node in the stores of the others.
audit audit_stores(const layout& places);

} // namespace soak
