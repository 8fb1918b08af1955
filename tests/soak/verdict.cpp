#include "verdict.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <stdexcept>

namespace soak {
namespace {

sample medians(std::span<const sample> samples) {
  if (samples.empty()) {
    throw std::invalid_argument{"there are too few samples for a trend"};
  }
  std::vector<sample> sorted(samples.begin(), samples.end());
  sample middle{};
  for (std::size_t which = 0; which < middle.size(); ++which) {
    std::ranges::sort(sorted, {}, [which](const sample& each) { return each[which]; });
    middle[which] = sorted[sorted.size() / 2][which];
  }
  return middle;
}

} // namespace

trend::trend(std::span<const sample> samples)
    : early{medians(samples.subspan(samples.size() / 4, samples.size() / 4))},
      late{medians(samples.last(samples.size() / 4))} {
}

strings trend::leaks() const {
  strings found;
  for (std::size_t which = 0; which < resources.size(); ++which) {
    if (late[which] > early[which] + resources[which].may_rise_by) {
      found.push_back(fmt::format("{} rose from {:.0f} to {:.0f}", resources[which].name,
                                  early[which], late[which]));
    }
  }
  return found;
}

strings missing(strings acknowledged, strings stored) {
  std::ranges::sort(stored);
  std::erase_if(acknowledged,
                [&](const std::string& each) { return std::ranges::binary_search(stored, each); });
  return acknowledged;
}

strings stalled(const progress& before, const progress& after) {
  strings kinds;
  for (const auto& [kind, done] : before) {
    if (const auto later = after.find(kind); later == after.end() || later->second <= done) {
      kinds.push_back(kind);
    }
  }
  return kinds;
}

} // namespace soak
