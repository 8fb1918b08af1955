#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <string>
#include <vector>

namespace weir::detail {

/// A cluster as the observer sees it, so that a program without one need not link that module.
struct cluster_reading {
  struct member {
    std::string address;
    std::vector<std::string> roles;
    bool leaving;
  };

  template <class Cluster>
  explicit cluster_reading(const Cluster& group) {
    for (const auto& each : group.members()) {
      members.push_back({each.address, each.roles, each.leaving});
    }
    for (const auto& each : group.shards()) {
      ++shards[{each.name, each.address}];
    }
  }

  std::vector<member> members;
  std::map<std::pair<std::string, std::string>, std::uint32_t> shards; // By name and owner.
};

/// Both are empty if there is no cluster.
struct cluster_view {
  std::function<bool()> ready;
  std::function<cluster_reading()> read;
};

} // namespace weir::detail
