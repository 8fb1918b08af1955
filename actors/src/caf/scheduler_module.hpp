#pragma once

#include "weir/actors/engine.hpp"

#include <memory>

namespace caf {
class actor_system;
} // namespace caf

namespace weir::detail {

/// A CAF system whose scheduler and clock are `runs_on`, so that native actors share it with
/// Weir's. Stopping its scheduler stops the engine; native actors that wake after that exit.
std::shared_ptr<caf::actor_system> make_caf_system(engine& runs_on);

} // namespace weir::detail
