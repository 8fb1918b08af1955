#pragma once

#include "driver/measure.hpp"

#include <filesystem>

namespace bench {

/// A bar for each target: how many times as good as its peer Weir is, with a mark at the target.
class chart {
public:
  void add(const workload_spec& workload, const figures& measured);
  void write_svg(const std::filesystem::path& file) const;

private:
  struct bar {
    std::string label;
    double ratio;
    double target;
  };

  std::vector<bar> bars_;
};

} // namespace bench
