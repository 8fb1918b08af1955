#pragma once

#include "weir/actors/detail/inspection.hpp"
#include "weir/supervision/detail/inspection.hpp"
#include <weir/v1/inspection.pb.h>

#include <mutex>

namespace weir::detail {

/// Writes the supervision trees into each report, and the health that follows from them.
class tree_report {
public:
  explicit tree_report(context& inside);

  task<> write(std::vector<sighting> supervisors, v1::NodeReport& into);

private:
  struct failure {
    any_ref top;
    std::string why;
  };

  void check_tops(const std::vector<sighting>& supervisors, v1::NodeReport& into);

  std::mutex mutex_;
  /// The trees directly under the root, which nothing restarts, by path.
  std::map<std::string, failure> given_up_;
  top_watch ends_;
};

} // namespace weir::detail
