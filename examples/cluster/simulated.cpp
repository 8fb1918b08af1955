// The stations, tested on a simulated cluster.
#include "station.hpp"

#include "weir/testkit/network.hpp"

#include <iostream>

using namespace std::chrono_literals;
using namespace stations;

int main() {
  // [simulated]
  weir::test::explore(10, [](weir::test::world& world) {
    weir::test::network net{world};
    const weir::test::host seed = net.start("seed");
    const weir::cluster front{seed.ctx, seed.node};
    front.provide(archives, seed.ctx.spawn<archive>()).get();

    const auto shard = [](const weir::cluster& member, const std::string& name) {
      return member.shard<station>({.name = "station", .role = "back"}, member.route(archives),
                                   name);
    };
    std::map<std::string, weir::test::host> hosts;
    for (const std::string name : {"a", "b"}) {
      const weir::test::host& host = hosts.emplace(name, net.start(name)).first->second;
      shard({host.ctx, host.node, {.registry = "seed:7400", .roles = {"back"}}}, name);
    }

    const auto oslo = shard(front, "seed").ref("oslo");
    oslo.tell(Reading{});
    world.advance(2s);
    net.partition(hosts.at(oslo.ask(Report{}).get().node()), seed);
    world.advance(6s);
    if (oslo.ask(Report{}).get().readings() != 1) {
      throw std::runtime_error{"a saved reading was lost"};
    }
  });
  // [/simulated]
  std::cout << "passed\n";
}
