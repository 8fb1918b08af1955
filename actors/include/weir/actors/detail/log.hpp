#pragma once

#include <string_view>

namespace weir::detail {

/// Writes one line where events are logged, with control characters escaped and no rate limit.
void log_info(std::string_view line);

} // namespace weir::detail
