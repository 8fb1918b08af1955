#include "weir/actors/time.hpp"

#include <fmt/core.h>

namespace weir {

std::string to_string(duration length) {
  if (length == forever) {
    return "forever";
  }
  const double milliseconds = std::chrono::duration<double, std::milli>{length}.count();
  return milliseconds < 1000 ? fmt::format("{:g}ms", milliseconds)
                             : fmt::format("{:g}s", milliseconds / 1000);
}

} // namespace weir
