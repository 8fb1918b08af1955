#pragma once

#include "weir/observe/detail/cluster_reading.hpp"
#include "weir/observe/options.hpp"
#include "weir/remote/node.hpp"

namespace prometheus {
class Registry; // NOLINT(readability-identifier-naming)
} // namespace prometheus

namespace weir {

class cluster;

/// Watches one system: serves its inspection, metrics, health and dashboard, and formats its log.
/// It sees the streams that start after it, so make it early. It is a child of its owner and stops
/// with it. Copies are the same observer, and any thread may use them.
class observer {
public:
  /// Listens at once. Throws if a port is in use, if an option is malformed, or if the system has
  /// an observer already.
  explicit observer(context& owner, const observe_options& options = {})
      : observer{owner, std::nullopt, detail::cluster_view{}, options} {}

  /// Also serves `weir.v1.Inspection` on the node's port, for the `weir` tool and for other nodes.
  observer(context& owner, const node& self, const observe_options& options = {})
      : observer{owner, self, detail::cluster_view{}, options} {}

  /// Also shows the members and the shards, and is ready only while the cluster is.
  template <std::same_as<cluster> Cluster>
  observer(context& owner, const node& self, const Cluster& group,
           const observe_options& options = {})
      : observer{owner, self,
                 detail::cluster_view{[group] { return group.ready(); },
                                      [group] { return detail::cluster_reading{group}; }},
                 options} {}

  /// As in `http://127.0.0.1:9464/metrics`, or empty if it serves none.
  [[nodiscard]] const std::string& metrics_url() const noexcept { return metrics_url_; }
  [[nodiscard]] const std::string& dashboard_url() const noexcept { return dashboard_url_; }

  /// Metrics that the program adds here are served beside Weir's. They last as long as the
  /// process, so an actor that stops after the observer may still use them.
  [[nodiscard]] prometheus::Registry& metrics() const;

  /// Closes its ports. The system can then have another observer.
  future<exit_reason> stop() const;

private:
  observer(context& owner, std::optional<node> self, detail::cluster_view group,
           const observe_options& options);

  any_ref actor_;
  std::shared_ptr<prometheus::Registry> metrics_;
  std::string metrics_url_;
  std::string dashboard_url_;
};

} // namespace weir
