#pragma once

#include <weir/v1/inspection.pb.h>

namespace weir::detail {

/// Joins the runs of the report's nodes into its streams, and marks each stream's bottleneck.
void join_streams(v1::Report& report);

/// `"orders/parse"` as the names of a stream and a stage. With no slash, the stage has none.
std::pair<std::string, std::string> split_stage_name(const std::string& name);

} // namespace weir::detail
