#pragma once

#include "connection.hpp"

// Each asks the node's inspection service, and prints a table or one line of JSON.
namespace weir::tool {

void show_status(const connection& node, bool as_json);
void show_tree(const connection& node, bool as_json);
void show_streams(const connection& node, bool as_json);
void show_members(const connection& node, bool as_json);

/// Once a second, `times` times. On a terminal each replaces the last.
void show_top(const connection& node, bool as_json, std::uint64_t times);

} // namespace weir::tool
