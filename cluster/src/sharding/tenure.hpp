#pragma once

#include "lease.hpp"

namespace weir::detail {

/// A singleton keeps failing to start on this member.
struct cannot_start : hint {};

/// An entity's failure has met a rule to escalate.
struct escalation : hint {
  error cause;
};

/// One spell of owning a shard.
struct tenure {
  std::shared_ptr<const lease> held;
  std::uint64_t token;
  ref<protocol<void(cannot_start), void(escalation)>> reports_to;
};

} // namespace weir::detail
