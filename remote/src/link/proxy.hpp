#pragma once

#include "link.hpp"

#include "weir/actors/detail/waiting_send.hpp"

#include <list>

namespace weir::detail {

/// What a ref that came from another node was made from, or null for any other ref.
const v1::ActorRef* packed_form(const endpoint& actor) noexcept;

/// An actor on another node. Every ref to it shares one channel, so a sender's order holds
/// whichever it uses. The channel opens on first use, and again after a link is lost.
class remote_target : public std::enable_shared_from_this<remote_target> {
public:
  remote_target(std::shared_ptr<node_core> node, v1::ActorRef packed, peer_mutex mutex);
  remote_target(const remote_target&) = delete;
  remote_target& operator=(const remote_target&) = delete;
  ~remote_target();

  /// The endpoint for one protocol. Its references keep this alive.
  endpoint_ptr proxy(const protocol_codec& codec);

private:
  class view;
  friend const v1::ActorRef* packed_form(const endpoint& actor) noexcept;

  /// Calls `use(outbox, channel)` under the link's lock. Returns false if the actor has stopped.
  template <class Use>
  bool with_channel(const Use& use, urgency haste = urgency::awaited);
  void find_link();

  const std::shared_ptr<node_core> node_;
  const v1::ActorRef packed_;
  const std::shared_ptr<remote_fate> fate_ = std::make_shared<remote_fate>();

  const peer_mutex mutex_;
  std::shared_ptr<link> link_;
  std::shared_ptr<out_channel> channel_;

  std::mutex views_mutex_;
  std::map<const protocol_codec*, std::unique_ptr<view>> views_;
};

} // namespace weir::detail
