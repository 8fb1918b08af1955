#pragma once

#include "weir/actors/context.hpp"
#include "weir/remote/detail/offer.hpp"
#include "weir/remote/options.hpp"
#include "weir/remote/peer.hpp"
#include "weir/remote/transport.hpp"
#include <weir/v1/refs.pb.h>

namespace weir {

namespace detail {

struct node_inspection;

struct actor_factory {
  std::string argument_type;
  const protocol_codec* codec;
  std::function<any_ref(context& parent, const std::string& argument)> spawn;
};

} // namespace detail

struct offer_options {
  /// The source starts at the request's `position`. A consumer then carries on, with no gap or
  /// duplicate, if this node is restarted within the consumer's `resume_grace`.
  bool seekable = false;
};

/// This process's presence on the network. Only what it exposes, offers or packs can be reached.
/// It is a child of its owner and stops with it. Copies are the same node, and any thread may use
/// them. A name that is taken already is `errc::name_taken`.
class node {
public:
  /// Listens at once. Throws if the port is in use, or if the options are unsafe or malformed.
  explicit node(context& owner, const node_options& options = {});

  /// Runs on the given transport, as the test kit does.
  node(context& owner, const node_options& options, std::unique_ptr<wire::transport> transport);

  /// Where other nodes reach this one.
  [[nodiscard]] const std::string& address() const noexcept;

  [[nodiscard]] const node_options& options() const noexcept;

  [[nodiscard]] weir::peer peer(std::string address) const;

  /// Lets other nodes find `actor` as `name`, until it stops. They can send it only the messages of
  /// `Protocol`, and can watch it and stop it.
  template <class Protocol>
  void expose(const std::string& name, const ref<Protocol>& actor) const {
    expose(name, actor, detail::codec_of<Protocol>);
  }

  /// Offers a source, a `flow<In, Out>` or a `sink<T, R>`. Each consumer gets a fresh run, in an
  /// actor of its own.
  template <detail::offerable Stream>
  void offer(const std::string& name, Stream stream) const {
    add_offer(name, detail::offer_of(std::move(stream)));
  }

  /// Offers operators or a sink that take elements of type `In`.
  template <class In, class Apply>
  void offer(const std::string& name, operation<Apply> stream) const {
    offer(name, detail::applied_to<In, operation<Apply>>{std::move(stream)});
  }

  /// Offers what `make(stream_request<Argument>)` returns for each consumer.
  template <class Make,
            class Argument = decltype(detail::argument_of(std::function{std::declval<Make>()}))>
  void offer(const std::string& name, Make make, offer_options options = {}) const {
    detail::stream_offer made = detail::make_offer<Argument>(std::move(make));
    made.seekable = options.seekable && made.takes.empty();
    add_offer(name, std::move(made));
  }

  /// Lets other nodes start an `Actor` here, through `remote_actor`. Its constructor gets their
  /// `Argument`, unless that is `void`, and then a copy of `args`.
  template <actor Actor, class Argument = void, class... Args>
  void offer_actor(const std::string& name, Args... args) const {
    add_factory(name,
                {detail::wire_name<Argument>(), &detail::codec_of<typename Actor::protocol>,
                 [args...](context& parent, [[maybe_unused]] const std::string& bytes) -> any_ref {
                   if constexpr (std::is_void_v<Argument>) {
                     return parent.spawn<Actor>(Args(args)...);
                   } else {
                     Argument argument;
                     detail::parse_argument(argument, bytes);
                     return parent.spawn<Actor>(std::move(argument), Args(args)...);
                   }
                 }});
  }

  /// Takes back whatever has this name. Runs and refs that others have already are not affected.
  void withdraw(const std::string& name) const;

  /// A local or remote ref, as a field for a message. It holds nothing once the actor has stopped.
  template <class Protocol>
  [[nodiscard]] v1::ActorRef pack(const ref<Protocol>& actor) const {
    return pack(actor, detail::codec_of<Protocol>);
  }

  /// Throws `errc::wrong_type` unless the packed actor speaks `Protocol`.
  template <protocol_type Protocol>
  [[nodiscard]] ref<Protocol> unpack(const v1::ActorRef& packed, find_options options = {}) const {
    return ref<Protocol>{unpack(packed, detail::codec_of<Protocol>, options)};
  }

  /// A source, flow or sink, as a field for a message. It can be run once, within
  /// `stream_ref_lifetime`.
  template <detail::offerable Stream>
  [[nodiscard]] v1::StreamRef pack(Stream stream) const {
    return pack_offer(detail::offer_of(std::move(stream)));
  }

  template <class T>
  auto unpack_source(const v1::StreamRef& packed) const {
    return peer(packed.address()).source<T>(packed.name());
  }

  template <class In, class Out>
  auto unpack_flow(const v1::StreamRef& packed) const {
    return peer(packed.address()).flow<In, Out>(packed.name());
  }

  template <class T, class Result = void>
  auto unpack_sink(const v1::StreamRef& packed) const {
    return peer(packed.address()).sink<T, Result>(packed.name());
  }

  /// Sends what is waiting, says goodbye to its peers, fails the streams that are running, and
  /// closes its port.
  future<exit_reason> stop() const;

private:
  friend detail::node_inspection;

  void expose(const std::string& name, const any_ref& actor,
              const detail::protocol_codec& codec) const;
  void add_offer(const std::string& name, detail::stream_offer made) const;
  void add_factory(const std::string& name, detail::actor_factory factory) const;
  [[nodiscard]] v1::ActorRef pack(const any_ref& actor, const detail::protocol_codec& codec) const;
  [[nodiscard]] v1::StreamRef pack_offer(detail::stream_offer made) const;
  [[nodiscard]] detail::endpoint_ptr unpack(const v1::ActorRef& packed,
                                            const detail::protocol_codec& codec,
                                            find_options options) const;

  std::shared_ptr<detail::node_core> core_;
};

/// Who sent the message that this actor is handling: nothing if it came from this process, and
/// otherwise the name in the sender's verified certificate, which is empty without TLS.
std::optional<std::string_view> caller();

} // namespace weir
