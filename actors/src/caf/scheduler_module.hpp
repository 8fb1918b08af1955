#pragma once

#include "weir/actors/engine.hpp"

#include <memory>

namespace caf {
class actor_system;
} // namespace caf

namespace weir::detail {

/// A CAF system whose scheduler and clock are `runs_on`, so that native actors share it with
/// Weir's. Destroying the system stops the engine.
std::shared_ptr<caf::actor_system> make_caf_system(engine& runs_on);

} // namespace weir::detail
