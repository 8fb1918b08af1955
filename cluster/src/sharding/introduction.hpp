#pragma once

#include "doors.hpp"

#include "weir/remote/node.hpp"

namespace weir::detail {

/// An ask whose reply is not a dead letter if no one waits for it any more.
try_future<v1::Receipt> ask_quietly(const shard_door& door, v1::Parcel sent);

/// A route's acquaintance with the owner of its shard. Messages go only to an owner that has just
/// answered a greeting, or has not been lost since. A parcel for a dead one could not be called
/// back when the shard moves, and would hold up the rest.
class introduction {
public:
  introduction(node self, sender_door own) : self_{std::move(self)}, own_{std::move(own)} {}

  /// The owner as the registry has it.
  void set_owner(std::optional<v1::ActorRef> owner);

  /// One more try, after a pause that grows with each. It ends early if the owner changes.
  task<> greet();

  /// Empty until the owner has answered.
  [[nodiscard]] const shard_door& door() const noexcept { return door_; }

  /// The owner takes only pressing parcels.
  [[nodiscard]] bool closing() const noexcept { return closing_; }

  /// What the owner knows the route by.
  [[nodiscard]] const std::string& token() const noexcept { return token_; }

  void forget() noexcept { door_ = {}; }

  /// Makes the pauses short again.
  void hurry() noexcept { tries_ = 0; }

private:
  task<> try_greeting();

  node self_;
  sender_door own_;
  std::optional<v1::ActorRef> owner_;
  promise<void> moved_;
  std::uint64_t tries_ = 0;
  shard_door door_;
  bool closing_ = false;
  std::string token_;
};

} // namespace weir::detail
