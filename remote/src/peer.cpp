#include "weir/remote/peer.hpp"

#include "address.hpp"
#include "call_once.hpp"
#include "link/link.hpp"
#include "node_core.hpp"

#include "weir/remote/detail/when_done.hpp"
#include "weir/remote/remote_actor.hpp"

#include <fmt/core.h>

namespace weir {
namespace detail {
namespace {

task<v1::ActorRef> look_up(node_core& node, std::string address, std::string name) {
  v1::FindRequest request;
  request.set_name(name);
  redial_plan plan{now(), node.options().connect_timeout};
  for (;;) {
    const auto answer = co_await call_once(node, address, wire::method::find, frame_of(request));
    if (answer) {
      auto found = parsed<v1::ActorRef>(*answer);
      found.set_address(address); // It may differ from the advertised one, and is known to work.
      co_return found;
    }
    const bool transient = worth_redialling(answer.error());
    const auto delay = transient ? plan.next(now(), random()) : std::nullopt;
    if (!delay) {
      const error why = transient ? node.unreachable(answer.error()) : answer.error();
      throw error{why.code(), fmt::format("{}: {}", address, why.what())};
    }
    co_await sleep(*delay);
  }
}

} // namespace

remote_instance::remote_instance(context& ctx, std::shared_ptr<node_core> node, std::string address,
                                 std::string factory, any_argument argument,
                                 const protocol_codec& codec)
    : ctx_{ctx},
      target_{std::move(node), std::move(address), std::move(factory), std::move(argument)},
      codec_{codec} {
}

task<> remote_instance::start() {
  const std::shared_ptr<node_core> node = target_.node;
  v1::Spawn request;
  request.set_factory(target_.name);
  to_wire(target_.argument, *request.mutable_argument());
  redial_plan plan{now(), node->options().connect_timeout};
  while (!actor_) {
    const v1::ActorRef host = co_await look_up(*node, target_.address, "");
    // The actor gets its owner on arrival, so that it is killed even if this wait was cancelled.
    auto [owned_actor, outcome] = make_promise<std::shared_ptr<const any_ref>>();
    when_done(
        node->links().to(host)->spawn(request).share(),
        [node, host, &codec = codec_, done = std::move(owned_actor)](future_state& state) mutable {
          fulfil(done, [&] {
            if (state.failure) {
              state.failure->raise();
            }
            v1::ActorRef& packed = *static_cast<state_of<v1::ActorRef>&>(state).value;
            packed.set_address(host.address());
            const std::shared_ptr<const any_ref> killer{
                new any_ref{node->links().unpack(packed, codec, {.partial = true})},
                [](const any_ref* actor) {
                  actor->kill();
                  delete actor;
                }};
            check_protocol(packed, codec, {});
            return killer;
          });
        });
    auto spawned = co_await std::move(outcome).as_result();
    const auto delay = spawned || spawned.error().code() != errc::unreachable
                           ? std::nullopt
                           : plan.next(now(), random());
    if (delay) {
      co_await sleep(*delay);
    } else {
      actor_ = value_or_raise(std::move(spawned));
    }
  }
  ctx_.watch(*actor_, [this](exit_reason reason) {
    actor_ = nullptr; // If its node is lost, `stop` must not wait for that again.
    ctx_.stop(std::move(reason));
  });
}

task<> remote_instance::stop() {
  if (actor_) {
    actor_->drain(exit_reason::shutdown());
    co_await actor_->stopped();
  }
}

task<> remote_instance::pass(owned<letter> message) const {
  return pass_on(actor_->endpoint(), std::move(message));
}

} // namespace detail

peer::peer(std::shared_ptr<detail::node_core> node, std::string address)
    : node_{std::move(node)}, address_{detail::host_and_port{address}.text()} {
}

task<detail::endpoint_ptr> peer::find_endpoint(peer self, std::string name,
                                               const detail::protocol_codec& codec,
                                               find_options options) {
  if (name.empty()) {
    throw error{errc::invalid_argument, "an actor to find needs a name"};
  }
  co_return self.node_->links().unpack(co_await detail::look_up(*self.node_, self.address_, name),
                                       codec, options);
}

} // namespace weir
