#pragma once

#include "weir/actors/detail/inspection.hpp"
#include "weir/supervision/detail/inspection.hpp"
#include <weir/v1/inspection.pb.h>

namespace weir::detail {

/// Writes the supervision trees into each report, and the health that follows from them.
class tree_report {
public:
  task<> write(std::vector<sighting> supervisors, v1::NodeReport& into);

private:
  void check_tops(const std::vector<sighting>& supervisors, v1::NodeReport& into);

  /// The trees directly under the root, which nothing restarts, by path.
  std::map<std::string, future<exit_reason>> tops_;
  std::map<std::string, std::string> given_up_;
};

} // namespace weir::detail
