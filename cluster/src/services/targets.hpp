#pragma once

#include "view.hpp"

#include "weir/cluster/detail/router.hpp"
#include "weir/cluster/service.hpp"

namespace weir::detail {

struct listed_actor {
  [[nodiscard]] bool suspect() const {
    return suspect_until != time_point::min() && now() < suspect_until;
  }

  std::string key;
  any_ref actor;
  bool leaving;
  std::shared_ptr<void> use; ///< See `use_of_replicas_at`.
  time_point suspect_until = time_point::min();
};

/// The actors under one folder of the registry, as refs. It lives inside a router.
class target_list {
public:
  target_list(context& ctx, const route_target& to);

  /// As the member last heard.
  const std::vector<std::shared_ptr<listed_actor>>& current();

  /// Ready when the next is added.
  future<> arrival();

  /// Counts those that have been added.
  [[nodiscard]] std::uint64_t arrivals() const noexcept { return arrivals_; }

  /// Once the lease of a lost replica has run out it is gone; if it is still listed, it lives.
  void suspect(listed_actor& which) const;

private:
  task<> follow();
  void add(const listing& found);
  task<> mind(std::shared_ptr<listed_actor> which) const;

  context& ctx_;
  const route_target& to_;
  follower records_;
  std::vector<std::shared_ptr<listed_actor>> all_;
  std::vector<promise<void>> waiting_;
  std::uint64_t arrivals_ = 0;
};

/// A letter that stands for the one being handled, without its promise.
owned<letter> copy_of(letter& message, const signature_codec& codec);

} // namespace weir::detail
