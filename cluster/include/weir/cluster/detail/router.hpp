#pragma once

#include "weir/actors/context.hpp"
#include "weir/cluster/options.hpp"
#include "weir/remote/node.hpp"

namespace weir::detail {

class cluster_core;

struct route_target {
  std::shared_ptr<cluster_core> core;
  std::string name;
  const protocol_codec* codec;
  any_ref (*unpack)(const node& self, const v1::ActorRef& packed);
  route_options options;
};

/// A replica may be of an older version, which lacks some of the protocol.
template <class Protocol>
any_ref unpack_replica(const node& self, const v1::ActorRef& packed) {
  return self.unpack<Protocol>(packed, {.partial = true});
}

/// The untyped part of `router`.
class routing {
public:
  virtual ~routing() = default;

  /// Passes the message on, waiting for room if it must. An empty task means that it has gone.
  virtual task<> pass(owned<letter> message) = 0;
};

std::unique_ptr<routing> make_routing(context& ctx, route_target target);

/// Stands for the replicas of a service.
template <protocol_type Protocol>
class router {
public:
  using protocol = Protocol;

  router(context& ctx, route_target target) : routing_{make_routing(ctx, std::move(target))} {}

  template <class Message, class Reply>
  task<> on(Message message, promise<Reply> reply) {
    return routing_->pass(seal(std::move(message), std::move(reply).share()));
  }

private:
  std::unique_ptr<routing> routing_;
};

template <class Protocol>
inline constexpr std::string_view type_name<router<Protocol>> = "router";

} // namespace weir::detail
