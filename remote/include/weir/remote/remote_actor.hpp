#pragma once

#include "weir/actors/context.hpp"
#include "weir/remote/peer.hpp"

namespace weir {
namespace detail {

/// The untyped part of `remote_actor`.
class remote_instance {
public:
  remote_instance(context& ctx, std::shared_ptr<node_core> node, std::string address,
                  std::string factory, any_argument argument, const protocol_codec& codec);

  task<> start();
  task<> stop();
  task<> pass(owned<letter> message) const;

private:
  context& ctx_;
  stream_target target_;
  const protocol_codec& codec_;
  std::shared_ptr<const any_ref> actor_; // Kills it when it goes.
};

} // namespace detail

/// Stands for an actor that it starts on another node, from a factory that the node has offered.
/// Spawn it or supervise it like any actor. It passes its messages on, and ends when the far actor
/// does or its node is lost. The far actor stops when this one does, or when this node is lost.
template <protocol_type Protocol>
class remote_actor {
public:
  using protocol = Protocol;

  remote_actor(context& ctx, const peer& host, std::string factory,
               detail::any_argument argument = {})
      : instance_{ctx,
                  host.node_,
                  host.address_,
                  std::move(factory),
                  std::move(argument),
                  detail::codec_of<Protocol>} {}

  task<> on_start() { return instance_.start(); }
  task<> on_stop() { return instance_.stop(); }

  template <class Message, class Reply>
  task<> on(Message message, promise<Reply> reply) {
    return instance_.pass(detail::seal(std::move(message), std::move(reply).share()));
  }

private:
  detail::remote_instance instance_;
};

} // namespace weir
