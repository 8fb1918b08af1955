// All the nodes of a feature are in one process.

#include "texts.hpp"

#include "weir/cluster.hpp"
#include "weir/summer.hpp"

namespace bench::sweep {
namespace {

using weir::context;

weir::peer offering(context& ctx, number readings) {
  const weir::node server{ctx};
  server.expose("sums", ctx.spawn<summer>());
  server.offer("readings", weir::range(0, readings) | weir::map(make_reading));
  server.offer<Reading>("same", weir::map([](Reading each) { return each; }));
  return weir::node{ctx}.peer(server.address());
}

/// Asks `size` questions, `at_once` at a time, and counts the answers.
template <class Choose>
work ask_each(number size, number at_once, Choose choose) {
  return count_of(weir::range(0, size) | weir::map_async_unordered(at_once, [choose](number each) {
                    return choose(each).ask(question(each), 1min);
                  }));
}

work nodes_meeting(context& ctx, number size) {
  number met = 0;
  while (met < size) {
    met += co_await count_of(offering(ctx, 1).source<Reading>("readings"));
  }
  co_return met;
}

work remote_outstanding(context& ctx, number size) {
  auto far = co_await offering(ctx, 0).find<sums>("sums");
  co_return co_await ask_each(size, size, [far](number) { return far; });
}

template <std::size_t Bytes>
work remote_send(context& ctx, number size) {
  const auto far = co_await offering(ctx, 0).find<sums>("sums");
  Reading reading = make_reading(1);
  reading.mutable_station()->resize(Bytes);
  for (number each = 0; each < size; ++each) {
    co_await far.send(reading);
  }
  co_return (co_await far.ask(question(0))).value() - 1;
}

work remote_refs(context& ctx, number size) {
  const weir::node here{ctx};
  const weir::node there{ctx};
  co_return co_await ask_each(
      size, 256, [&](number) { return there.unpack<sums>(here.pack(ctx.spawn<summer>())); });
}

work remote_short_streams(context& ctx, number size) {
  return count_of(weir::range(0, size) | weir::merge_map(64, [far = offering(ctx, 1)](number) {
                    return far.source<Reading>("readings");
                  }));
}

work remote_flow(context& ctx, number size) {
  return count_of(weir::range(0, size) | weir::map(make_reading)
                  | offering(ctx, 0).flow<Reading, Reading>("same"));
}

weir::task<std::pair<weir::cluster, weir::cluster>> two_members(context& ctx) {
  const weir::node seed{ctx};
  const weir::cluster first{ctx, seed, {.roles = {"host"}}};
  const weir::cluster second{ctx, weir::node{ctx}, {.registry = seed.address()}};
  co_await second.joined();
  co_return {first, second};
}

work entities(context& ctx, number size) {
  const auto [host, user] = co_await two_members(ctx);
  const weir::placement_options placement{.name = "sums", .role = "host"};
  host.shard<summer>(placement);
  co_return co_await ask_each(size, 1024, [all = user.shard<summer>(placement)](number id) {
    return all.ref(std::to_string(id));
  });
}

work routed(context& ctx, number size) {
  const auto [host, user] = co_await two_members(ctx);
  const weir::service<weir::ref<sums>> key{"sums"};
  co_await host.provide(key, ctx.spawn<summer>());
  co_return co_await ask_each(size, 256, [any = user.route(key)](number) { return any; });
}

} // namespace

features nodes() {
  return {
      {"node-start-stop", 5, nodes_meeting},
      {"remote-outstanding", 50'000, remote_outstanding},
      {"remote-send", 200'000, remote_send<100>},
      {"remote-send-64k", 1'000, remote_send<65536>},
      {"remote-refs", 10'000, remote_refs},
      {"remote-short-streams", 500, remote_short_streams},
      {"remote-flow", 300'000, remote_flow},
      {"cluster-entities", 20'000, entities},
      {"cluster-routed", 30'000, routed},
  };
}

} // namespace bench::sweep
