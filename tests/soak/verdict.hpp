#pragma once

#include <array>
#include <map>
#include <span>
#include <string>
#include <vector>

// The rules that a soak is judged by.
namespace soak {

using strings = std::vector<std::string>;

/// Something that a process holds, and how far it may rise and still be flat.
struct resource {
  const char* name;
  double may_rise_by;
};

inline constexpr std::array resources{resource{"resident_kib", 4096}, resource{"heap_kib", 1024},
                                      resource{"threads", 2}, resource{"descriptors", 3}};

/// One value for each of `resources`.
using sample = std::array<double, resources.size()>;

/// The first quarter of a run is its warm-up. These are the medians of the second and of the last.
struct trend {
  /// Throws if there are fewer than four samples.
  explicit trend(std::span<const sample> samples);

  /// A line for each resource that rose by more than it may.
  [[nodiscard]] strings leaks() const;

  sample early;
  sample late;
};

/// Those of `acknowledged` that are not in `stored`.
strings missing(strings acknowledged, strings stored);

/// How much of each kind of work a node has done.
using progress = std::map<std::string, double>;

/// The kinds of which no more has been done.
strings stalled(const progress& before, const progress& after);

} // namespace soak
