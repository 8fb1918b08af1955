#pragma once

#include <string_view>

/// Each writes one line where Weir logs its own events: the spdlog logger named `weir`. Once there
/// is an `observer`, the line has the node, the calling actor's path and its trace context.
namespace weir::logs {

void info(std::string_view text);
void warning(std::string_view text);
void error(std::string_view text);

} // namespace weir::logs
