#pragma once

#include <string>

namespace weir::detail {

/// Has the logger named `weir` write each line with this node's name, as text or as JSON.
void format_logs(const std::string& node, bool as_json);

} // namespace weir::detail
