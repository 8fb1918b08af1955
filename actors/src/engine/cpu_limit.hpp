#pragma once

#include <filesystem>
#include <optional>

namespace weir::detail {

/// The tightest CPU quota of this process's cgroup and its ancestors, in whole cores rounded up.
/// `root` is where to find `proc/` and `sys/`.
std::optional<unsigned> cgroup_cores(const std::filesystem::path& root);

/// The cores that the affinity mask and the cgroup quota allow. At least 1.
unsigned usable_cores();

} // namespace weir::detail
