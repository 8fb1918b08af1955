#pragma once

#include "connection.hpp"
#include "table.hpp"

#include "weir/observe/detail/text.hpp"
#include <weir/v1/inspection.pb.h>

#include <fmt/format.h>

// What the views have in common.
namespace weir::tool {

using std::to_string;

inline v1::Report inspect(const connection& node, bool with_peers) {
  v1::InspectRequest request;
  request.set_with_peers(with_peers);
  auto report = node.ask<v1::Report>("/weir.v1.Inspection/Inspect", request);
  if (report.nodes().empty()) {
    throw std::runtime_error{node.address() + " gave an empty report"};
  }
  return report;
}

template <class Rows>
std::string json_list(const Rows& rows) {
  std::string list;
  for (const auto& each : rows) {
    list += (list.empty() ? "" : ",") + detail::to_json(each, true);
  }
  return '[' + list + ']';
}

template <class Texts>
std::string listed(const Texts& texts) {
  return fmt::format("{}", fmt::join(texts, ", "));
}

inline const v1::Moment& present(const v1::NodeReport& node) {
  return node.history().empty() ? v1::Moment::default_instance() : *node.history().rbegin();
}

inline cell health_of(const v1::NodeReport& node) {
  return !node.problem().empty() ? cell{"no report: " + node.problem(), tone::bad}
         : !node.healthy()       ? cell{"unhealthy", tone::bad}
         : !node.ready()         ? cell{"not ready", tone::warning}
                                 : cell{"ready", tone::good};
}

} // namespace weir::tool
