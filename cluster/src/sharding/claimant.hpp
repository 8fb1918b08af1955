#pragma once

#include "claim.hpp"
#include "shard.hpp"
#include "view.hpp"

namespace weir::detail {

class cluster_core;

/// What the claimants of one singleton or kind of entity share.
struct claim_site {
  context& ctx;
  std::shared_ptr<cluster_core> core;
  std::shared_ptr<const definition> kind;
  std::shared_ptr<route_table> routes;
  std::string folder;
  decltype(tenure::reports_to) reports_to;
  std::function<void()> on_closed;
  std::shared_ptr<const lease> held{};
};

/// Carries out one shard's `claim`, in the registry and on the shard's actor.
class claimant {
public:
  claimant(const claim_site& site, std::uint32_t shard) noexcept : site_{site}, shard_{shard} {}

  /// The shard's record, as the registry has it.
  void note_owner(record found);
  [[nodiscard]] std::optional<v1::ActorRef> owner() const;

  void set_wanted(bool wanted) noexcept { wanted_ = wanted; }

  /// Does what follows from how things stand.
  void advance();

  [[nodiscard]] bool idle() const noexcept { return state_.idle(); }

  /// Empty until the first claim.
  [[nodiscard]] const shard_ref& host() const noexcept { return host_; }

private:
  void take(claim::action step);
  task<> release_after(future<> closed);

  const claim_site& site_;
  std::uint32_t shard_;
  bool wanted_ = false;
  claim state_;
  shard_ref host_;
  std::string filed_; // The record that `state_` last asked for.
  std::optional<record> owner_;
};

} // namespace weir::detail
