#pragma once

#include "weir/cluster/options.hpp"
#include "weir/remote/node.hpp"
#include "weir/streams/flat_map.hpp"
#include "weir/streams/generator.hpp"

namespace weir {

/// The typed key of a service. `Handle` is a `ref<P>`, a `source<T>`, a `flow<In, Out>` or a
/// `sink<T, R>`.
template <class Handle>
struct service {
  std::string name;
};

template <class Handle>
struct replica {
  std::string address;
  Handle handle;
};

namespace detail {

/// A replica as the registry has it. A stream has no `actor`.
struct listing {
  std::string key;
  std::string address;
  v1::ActorRef actor;
  bool leaving = false; ///< It is for when there is no other.
};

/// Gives a member that offers the stream, and answers now.
using peer_picker = std::function<task<peer>()>;

/// Says how to reach one replica of each kind of service, and how to run a stream on any.
template <class Handle>
struct service_kind {
  static_assert(sizeof(Handle) == 0, "weir: a service is a ref, a source, a flow or a sink.");
};

template <class Protocol>
struct service_kind<ref<Protocol>> {};

template <class T>
struct service_kind<source<T>> {
  static source<T> at(const peer& host, const std::string& name) { return host.source<T>(name); }

  static source<T> anywhere(peer_picker pick, const std::string& name) {
    return from_task(std::move(pick)) | concat_map([name](peer host) { return at(host, name); });
  }
};

template <class In, class Out>
struct service_kind<flow<In, Out>> {
  static flow<In, Out> at(const peer& host, const std::string& name) {
    return host.flow<In, Out>(name);
  }

  static flow<In, Out> anywhere(peer_picker pick, const std::string& name) {
    return operation{[pick = std::move(pick), name](source<In> upstream) {
      return from_task(pick)
             | concat_map([name, upstream](peer host) { return upstream | at(host, name); });
    }};
  }
};

template <class T, class Result>
struct service_kind<sink<T, Result>> {
  static sink<T, Result> at(const peer& host, const std::string& name) {
    return host.sink<T, Result>(name);
  }

  static sink<T, Result> anywhere(peer_picker pick, const std::string& name) {
    return operation{[pick = std::move(pick), name](source<T> upstream) {
      return run(pick, name, std::move(upstream));
    }};
  }

  static task<Result> run(peer_picker pick, std::string name, source<T> upstream) {
    const peer host = co_await pick();
    co_return co_await (std::move(upstream) | at(host, name));
  }
};

template <class Handle>
concept stream_handle = requires { &service_kind<Handle>::at; };

template <class Handle>
std::vector<replica<Handle>> replicas_of(const node& self, const service<Handle>& key,
                                         const std::vector<listing>& found) {
  std::vector<replica<Handle>> replicas;
  replicas.reserve(found.size());
  for (const listing& each : found) {
    if constexpr (stream_handle<Handle>) {
      replicas.push_back(
          {each.address, service_kind<Handle>::at(self.peer(each.address), key.name)});
    } else {
      replicas.push_back({each.address, self.unpack<typename Handle::protocol>(each.actor)});
    }
  }
  return replicas;
}

} // namespace detail
} // namespace weir
