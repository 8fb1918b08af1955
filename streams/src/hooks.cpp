#include "weir/streams/hooks.hpp"

#include "weir/actors/detail/log.hpp"

#include <fmt/core.h>

namespace weir::detail {

void log_element(std::string_view name, std::string_view text) {
  log_info(fmt::format("{}: {}", name, text));
}

void log_end(std::string_view name, const termination& end) {
  log_info(end.failure ? fmt::format("{} failed: {}", name, end.failure->what())
                       : fmt::format("{} {}", name, end.cancelled ? "was cancelled" : "completed"));
}

} // namespace weir::detail
