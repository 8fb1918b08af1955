#pragma once

#include <string_view>

namespace weir::detail {

class runtime;

/// Writes one line where events are logged, with control characters escaped and no rate limit.
void log_info(std::string_view line);

/// The same, unless this system has its log turned off.
void log_info(runtime& home, std::string_view line);

} // namespace weir::detail
