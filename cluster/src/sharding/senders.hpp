#pragma once

#include "doors.hpp"

#include "weir/remote/node.hpp"

#include <map>

namespace weir::detail {

/// A route that has greeted a shard.
struct known_sender {
  sender_door door;
  const std::string* greeter; ///< The `caller` of its greeting.

  /// The `caller` of its messages: the same name, at an address that only its member's have.
  const std::string* mark;

  std::vector<any_ref> crowded{}; ///< The entities that its last parcel left over capacity.
};

/// The routes that send to one shard. It lives inside the shard's actor.
class sender_list {
public:
  sender_list(context& ctx, node self) : ctx_{ctx}, self_{std::move(self)} {}

  /// From the greeting in hand. Throws if the ref is not a route's.
  void add(const v1::ActorRef& packed);

  /// Who sent the parcel in hand, or null if it has not greeted.
  [[nodiscard]] std::shared_ptr<known_sender> find(const std::string& token) const;

  /// The route that a message came by, if that is known.
  [[nodiscard]] sender_door origin_of(const letter& message) const;

  /// Finishes once each has no parcel on the way here.
  task<> detach(duration patience) const;

private:
  context& ctx_;
  node self_;
  std::map<std::string, std::shared_ptr<known_sender>> all_; // In order, so a simulation repeats.
};

} // namespace weir::detail
