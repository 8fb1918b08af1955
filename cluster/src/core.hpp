#pragma once

#include "agent.hpp"
#include "lease.hpp"
#include "services/lister.hpp"
#include "sharding/placement.hpp"
#include "topics/topic_table.hpp"
#include "view.hpp"

namespace weir::detail {

inline error has_left() {
  return {errc::stopped, "this member has left its cluster"};
}

/// What the parts of a member share. Any thread may use it, and it outlives the member's stop for
/// as long as a handle points to it.
class cluster_core {
public:
  /// Starts an actor under `owner` that is the parent of all the member's others.
  static std::shared_ptr<cluster_core> start(context& owner, const node& self,
                                             const cluster_options& options,
                                             std::unique_ptr<registry> keeper);

  cluster_core(node given, cluster_options chosen)
      : self{std::move(given)}, options{std::move(chosen)} {}

  [[nodiscard]] const receiver<escalation>& actor() const noexcept { return actor_; }
  [[nodiscard]] const lister_ref& lister() const noexcept { return lister_; }
  [[nodiscard]] context& parent() const noexcept;
  [[nodiscard]] time_point now() const noexcept;

  /// Keeps the record in the registry, or with no value takes it out. The future is ready once the
  /// view agrees.
  future<> keep(std::string key, std::optional<std::string> value,
                if_taken taken = if_taken::replace) const;

  /// Keeps the record that makes this node a member.
  future<> keep_membership() const;

  /// Null between leases.
  [[nodiscard]] std::shared_ptr<const lease> current_lease() const;
  void set_lease(std::shared_ptr<const lease> held);

  [[nodiscard]] bool leaving() const;

  /// The last failure of the registry since a lease was granted, or why the member stopped.
  [[nodiscard]] std::optional<error> trouble() const;
  void note_trouble(const error& failure);

  /// See `cluster::shared`.
  std::shared_ptr<void> shared(const std::string& key, bool kept,
                               const std::function<std::shared_ptr<void>()>& make);

  /// Adds a part that has things to hand over. Its name must be new.
  void add_part(const std::string& name, const std::function<placement_ref()>& start);

  const node self;
  const cluster_options options;
  const std::shared_ptr<registry_view> view = std::make_shared<registry_view>();
  topic_table topics{view};

private:
  friend class cluster_member;

  receiver<escalation> actor_;
  agent_ref agent_;
  lister_ref lister_;

  mutable std::recursive_mutex mutex_; // What `shared` makes may use the rest.
  std::shared_ptr<const lease> lease_;
  std::optional<error> trouble_;
  bool leaving_ = false;
  std::map<std::string, std::weak_ptr<void>> shared_;
  std::vector<std::shared_ptr<void>> kept_;
  std::map<std::string, placement_ref> parts_;
};

} // namespace weir::detail
