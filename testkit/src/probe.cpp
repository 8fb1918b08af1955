#include "weir/testkit/probe.hpp"

#include <fmt/core.h>

namespace weir::detail {

void throw_probe_timeout(std::string_view message_type, duration limit) {
  throw error{errc::timeout,
              fmt::format("the probe got no {} within {}", message_type, weir::to_string(limit))};
}

} // namespace weir::detail
