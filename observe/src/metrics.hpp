#pragma once

#include <weir/v1/inspection.pb.h>

namespace prometheus {
class Registry; // NOLINT(readability-identifier-naming)
} // namespace prometheus

namespace weir::detail {

/// The report's figures and then the program's own, in Prometheus's text format.
std::string metrics_text(const v1::NodeReport& node, const prometheus::Registry& own);

} // namespace weir::detail
