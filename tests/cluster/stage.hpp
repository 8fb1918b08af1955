#pragma once

#include "ledger.hpp"
#include "support/catch.hpp"

#include "weir/streams.hpp"
#include "weir/testkit/network.hpp"
#include "weir/testkit/probe.hpp"

namespace cast {

using Catch::Matchers::ContainsSubstring;
using weir::errc;
using counter_ref = weir::ref<counter::protocol>;
using strings = std::vector<std::string>;

using registry_wrapper =
    std::function<std::unique_ptr<weir::registry>(std::unique_ptr<weir::registry>)>;

struct member {
  weir::test::host host;
  weir::cluster cluster;
  weir::entities<counter::protocol> counters;
  counter_ref boss;
};

/// A simulated cluster, in which each member has the entities "counter" and the singleton "boss".
/// All but the one named "seed" host them.
struct stage {
  explicit stage(weir::test::world& inside) : world{inside} {}
  stage(const stage&) = delete;
  stage& operator=(const stage&) = delete;
  ~stage() { world.shutdown(); }

  member& start(const std::string& name) {
    const weir::test::host host = net.start(name, node_options);
    weir::cluster_options own = options;
    own.roles = name == "seed" ? strings{} : strings{"worker"};
    const weir::cluster cluster{host.ctx, host.node, own,
                                wrap(weir::open_registry(host.ctx, host.node, own))};
    members.erase(name);
    return members
        .emplace(name, member{host, cluster, cluster.shard<counter>(placement, &book, name),
                              cluster.singleton<counter>({.name = "boss", .role = "worker"}, &book,
                                                         name)})
        .first->second;
  }

  /// One after another, so that the first is the oldest.
  void form(const strings& names) {
    for (const std::string& each : names) {
      world.run(start(each).cluster.joined());
      world.advance(200ms);
    }
  }

  member& operator[](const std::string& name) { return members.at(name); }

  void crash(const std::string& name) {
    net.crash(members.at(name).host);
    members.erase(name);
    world.settle();
    book.frozen.erase(name);
  }

  /// As SIGTERM would.
  void terminate(const std::string& name) {
    const weir::any_ref process = members.at(name).host.process;
    process.drain();
    process.stopped().get();
    members.erase(name);
  }

  void pause(const std::string& name) {
    net.pause(members.at(name).host);
    book.frozen.insert(name);
  }

  void resume(const std::string& name) {
    net.resume(members.at(name).host);
    world.settle();
    book.frozen.erase(name);
  }

  void isolate(const std::string& name) {
    for (const auto& [other, each] : members) {
      if (other != name) {
        net.partition(members.at(name).host, each.host);
      }
    }
  }

  Tally query(const std::string& id, weir::duration timeout = 20s) {
    return members.at("seed").counters.ref(id).ask(Query{}, timeout).get();
  }

  std::string entity_on(const std::string& host) {
    for (int each = 0;; ++each) {
      if (query(std::to_string(each)).host() == host) {
        return std::to_string(each);
      }
    }
  }

  weir::test::world& world;
  ledger book;
  weir::test::network net{world};
  weir::node_options node_options;
  weir::cluster_options options{.registry = "seed:7400"};
  weir::placement_options placement{.name = "counter", .role = "worker", .shards = 16};
  registry_wrapper wrap = std::identity{};
  std::map<std::string, member> members;
};

/// Runs `test` on several seeds. No promise may have been broken, and all must shut down in time.
inline void on_stage(const std::function<void(stage&)>& test, std::uint64_t seeds = 4) {
  weir::test::explore(seeds, [&](weir::test::world& world) {
    stage all{world};
    test(all);
    all.net.heal();
    REQUIRE(world.shutdown().missed.empty());
    REQUIRE(all.book.violations == strings{});
  });
}

inline weir::source<Add> numbers(const std::string& sender, std::uint64_t count) {
  return weir::range(std::uint64_t{1}, count + 1)
         | weir::map([sender](std::uint64_t each) { return add(sender, each); });
}

/// Runs a stream beside the test, and keeps what it gives and how it ends.
template <class T>
struct recording {
  recording(stage& s, weir::source<T> stream) {
    s.world.run([&](weir::context& ctx) { ctx.launch(record(std::move(stream), kept)); });
  }

  struct state {
    std::vector<T> elements;
    std::optional<weir::result<void>> end;
  };

  static weir::task<> record(weir::source<T> stream, std::shared_ptr<state> into) {
    into->end = co_await weir::attempt(
        stream | weir::for_each([into](T each) { into->elements.push_back(std::move(each)); }));
  }

  state* operator->() const { return kept.get(); }

  std::shared_ptr<state> kept = std::make_shared<state>();
};

template <class Future>
auto result_of(Future& awaited) {
  return std::move(awaited).get();
}

template <class Future>
weir::error failure_of(Future&& awaited) {
  auto outcome = static_cast<std::remove_reference_t<Future>&&>(awaited).as_result().get();
  REQUIRE(!outcome);
  return outcome.error();
}

} // namespace cast
