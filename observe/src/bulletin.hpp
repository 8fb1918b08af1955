#pragma once

#include "weir/observe/detail/cluster_reading.hpp"
#include "weir/remote/node.hpp"
#include <weir/v1/inspection.pb.h>

#include <mutex>

namespace weir::detail {

/// The observer's last report, which every reader is served from. Any thread may use it.
class bulletin {
public:
  bulletin(std::optional<node> self, cluster_view group, duration interval);

  [[nodiscard]] const std::optional<node>& self() const noexcept { return self_; }
  [[nodiscard]] std::string address() const { return self_ ? self_->address() : ""; }

  /// Adds what the node and the cluster tell of themselves, and makes it the latest.
  void post(v1::NodeReport report);

  /// With its health as of now.
  [[nodiscard]] v1::NodeReport latest() const;

private:
  const std::optional<node> self_;
  const cluster_view group_;
  const duration stale_after_;

  mutable std::mutex mutex_;
  v1::NodeReport latest_;
  time_point posted_; // In real time, like those who probe the node's health.
};

/// The latest report, with those of the node's peers if asked, and their streams joined.
task<v1::Report> gather(std::shared_ptr<const bulletin> own, bool with_peers);

} // namespace weir::detail
