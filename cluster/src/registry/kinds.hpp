#pragma once

#include "weir/cluster/registry.hpp"

namespace weir::detail {

std::unique_ptr<registry> open_embedded(context& owner, const node& self,
                                        const cluster_options& options);

std::unique_ptr<registry> open_etcd(const std::vector<std::string>& endpoints,
                                    const cluster_options& options);

/// Where a new registry begins its revisions: the microseconds of the calendar. None makes a
/// million writes a second, so tokens go on rising after a seed restarts, and after a move to or
/// from etcd.
inline std::uint64_t first_revision() {
  return static_cast<std::uint64_t>(std::chrono::system_clock::now().time_since_epoch()
                                    / std::chrono::microseconds{1});
}

} // namespace weir::detail
