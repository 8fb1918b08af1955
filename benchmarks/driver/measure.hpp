#pragma once

#include "driver/workloads.hpp"

#include <map>
#include <span>
#include <string>

namespace bench {

struct installation {
  bool present = false;
  /// Its version, or else what to install.
  std::string description;
};

/// By the name of the system.
using installations = std::map<std::string_view, installation>;
using figures = std::map<std::string_view, double>;

/// Asks every system that `workloads` name for its version.
installations find_systems(std::span<const workload_spec> workloads);

/// The median figure of each system that is present. Throws if a run fails.
figures measure(const workload_spec& workload, const installations& systems);

} // namespace bench
