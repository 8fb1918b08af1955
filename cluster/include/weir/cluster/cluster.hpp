#pragma once

#include "weir/cluster/detail/entity_kind.hpp"
#include "weir/cluster/detail/router.hpp"
#include "weir/cluster/member.hpp"
#include "weir/cluster/registry.hpp"
#include "weir/cluster/service.hpp"
#include "weir/cluster/topic.hpp"
#include "weir/streams/hop.hpp"
#include "weir/streams/workers.hpp"

namespace weir {

/// A node's membership of a cluster. It is a child of its owner, and leaves in good order when that
/// is drained. Copies are the same member, and any thread may use them. What it tells of the
/// cluster is what it last heard from the registry.
class cluster {
public:
  /// Starts to join. Everything below can be used at once, and waits for that where it must.
  cluster(context& owner, const node& self, const cluster_options& options = {});

  /// Runs on the given registry.
  cluster(context& owner, const node& self, const cluster_options& options,
          std::unique_ptr<registry> keeper);

  /// Finishes once this node is a member. After `patience` it throws what has kept it out.
  task<> joined(duration patience = std::chrono::seconds{30}) const;

  /// Hands over all that this member owns, delivers what it has sent, and leaves.
  future<exit_reason> leave() const;

  /// True while this node is a member, holds its lease, and is not leaving.
  [[nodiscard]] bool ready() const;

  /// In the order of their addresses.
  [[nodiscard]] std::vector<member> members() const;

  /// `joined` for each present member, and then each change. A slow consumer skips members that
  /// came and went meanwhile.
  [[nodiscard]] source<member_event> member_events() const;

  [[nodiscard]] std::vector<shard_owner> shards() const;

  // Singletons and entities. Each member that uses one makes this call once.

  /// One `Actor` in the cluster, on the oldest member that can host it.
  template <actor Actor, class... Args>
  ref<typename Actor::protocol> singleton(placement_options options, Args... args) const {
    options.shards = 1;
    return entities<typename Actor::protocol>{
        place(std::move(options), detail::entity_kind_of<Actor>(std::move(args)...), true)}
        .ref("");
  }

  /// One `Actor` for each id in use, spread over the members that can host them.
  template <actor Actor, class... Args>
  entities<typename Actor::protocol> shard(placement_options options, Args... args) const {
    return entities<typename Actor::protocol>{
        place(std::move(options), detail::entity_kind_of<Actor>(std::move(args)...), false)};
  }

  // Services.

  /// Makes `handle` a replica of the service, until it stops or is withdrawn. A member can have
  /// many actors under one key, but only one stream. The future is ready once the registry has it.
  template <class Handle>
  future<> provide(const service<Handle>& key, std::type_identity_t<Handle> handle) const {
    if constexpr (detail::stream_handle<Handle>) {
      check_service_name(key.name);
      self().offer(key.name, std::move(handle));
      return list_stream(key.name);
    } else {
      return list_actor(key.name, handle, self().pack(handle));
    }
  }

  /// Takes this member's replicas out of the service. Those who use them already can go on.
  template <class Handle>
  future<> withdraw(const service<Handle>& key) const {
    return unlist(key.name);
  }

  /// Throws `errc::wrong_type` if an actor does not speak the key's protocol.
  template <class Handle>
  [[nodiscard]] std::vector<replica<Handle>> find(const service<Handle>& key) const {
    return detail::replicas_of(self(), key, listings(key.name));
  }

  /// The replicas now, and again after each change. A slow consumer gets only the latest.
  template <class Handle>
  [[nodiscard]] source<std::vector<replica<Handle>>> follow(const service<Handle>& key) const {
    return follow_listings(key.name)
           | map([self = self(), key](const std::vector<detail::listing>& found) {
               return detail::replicas_of(self, key, found);
             });
  }

  /// A handle that stands for all the replicas. Each message, or each run of a stream, goes to the
  /// next that can be reached, so there is no order between them.
  template <class Handle>
  [[nodiscard]] Handle route(const service<Handle>& key, route_options options = {}) const {
    if constexpr (detail::stream_handle<Handle>) {
      return detail::service_kind<Handle>::anywhere(picker(key.name, options), key.name);
    } else {
      return router_for<typename Handle::protocol>(key.name, options);
    }
  }

  /// The replicas as a set for `distribute`, which follows them as they come and go.
  template <class In, class Out>
  [[nodiscard]] weir::workers<In, Out> workers(const service<flow<In, Out>>& key) const {
    using set = weir::workers<In, Out>;
    return *shared<set>(key.name, true, [&] {
      auto made = std::make_shared<set>();
      track(
          key.name,
          [made, name = key.name](const peer& host) {
            made->add(host.address(), host.flow<In, Out>(name));
          },
          [made](const std::string& address) { made->remove(address); });
      return made;
    });
  }

  // Topics.

  /// Throws `errc::invalid_argument` unless `name` is 1 to 200 bytes of UTF-8 with no `/`.
  template <wire_message T>
  [[nodiscard]] cluster_topic<T> topic(const std::string& name) const {
    return cluster_topic<T>{site_of(name)};
  }

private:
  [[nodiscard]] const node& self() const noexcept;
  [[nodiscard]] context& parent() const noexcept;

  [[nodiscard]] std::shared_ptr<const detail::route_table>
  place(placement_options options, detail::entity_kind kind, bool singleton) const;

  [[nodiscard]] detail::topic_site site_of(const std::string& topic_name) const;

  static void check_service_name(const std::string& name);
  future<> list_stream(const std::string& name) const;
  future<> list_actor(const std::string& name, const any_ref& actor,
                      const v1::ActorRef& packed) const;
  future<> unlist(const std::string& name) const;
  [[nodiscard]] std::vector<detail::listing> listings(const std::string& name) const;
  [[nodiscard]] source<std::vector<detail::listing>> follow_listings(const std::string& name) const;
  [[nodiscard]] detail::peer_picker picker(const std::string& name, route_options options) const;
  void track(const std::string& name, std::function<void(const peer&)> added,
             std::function<void(const std::string&)> removed) const;

  /// The one `T` under `key`, for as long as anyone holds it or, if `kept`, until this leaves.
  template <class T, std::invocable Make>
  std::shared_ptr<T> shared(const std::string& key, bool kept, Make make) const {
    return std::static_pointer_cast<T>(shared(typeid(T).name() + ('/' + key), kept, make));
  }
  std::shared_ptr<void> shared(const std::string& key, bool kept,
                               const std::function<std::shared_ptr<void>()>& make) const;

  template <class Protocol>
  ref<Protocol> router_for(const std::string& name, route_options options) const {
    const detail::route_target target{core_, name, &detail::codec_of<Protocol>,
                                      &detail::unpack_replica<Protocol>, options};
    return *shared<ref<Protocol>>(key_of(target), true, [&] {
      return std::make_shared<ref<Protocol>>(parent().spawn<detail::router<Protocol>>(target));
    });
  }
  static std::string key_of(const detail::route_target& target);

  std::shared_ptr<detail::cluster_core> core_;
};

} // namespace weir
