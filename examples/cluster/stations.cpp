// A sharded service of weather stations. This process is the seed and the client. It starts three
// nodes, and then kills and adds some while it goes on asking.
#include "station.hpp"

#include "weir/observe.hpp"
#include "weir/supervision.hpp"

#include <CLI/CLI.hpp>
#include <fmt/ranges.h>

#include <csignal>

namespace stations {
namespace {

using namespace std::chrono_literals;

constexpr int station_count = 100;

// [shard]
weir::entities<station::protocol> shard(const weir::cluster& cluster, const std::string& node) {
  return cluster.shard<station>({.name = "station", .role = "stations"}, cluster.route(archives),
                                node);
}
// [/shard]

weir::task<> host(weir::context& ctx, std::string name, std::string seed) {
  // [join]
  const weir::node node{ctx};
  const weir::cluster cluster{ctx, node, {.registry = seed, .roles = {"stations"}}};
  co_await cluster.joined();
  // [/join]
  const weir::observer observer{ctx, node, cluster};
  shard(cluster, name);
  weir::notify_ready();
  co_await weir::sleep(weir::forever);
}

/// Sends each station a reading, and prints who answered for how many. Returns true if all
/// answered, and the newest node has its share.
weir::task<bool> survey(weir::entities<station::protocol> all, std::string newest) {
  std::vector<weir::try_future<Summary>> reports;
  for (int each = 0; each < station_count; ++each) {
    Reading reading;
    reading.set_celsius(static_cast<double>(weir::random() % 400) / 10);
    // [use]
    const auto one = all.ref("station-" + std::to_string(each));
    one.tell(reading);
    reports.push_back(one.try_ask(Report{}, 900ms));
    // [/use]
  }
  std::map<std::string, int> by_node;
  std::size_t answered = 0;
  std::uint64_t readings = 0;
  for (const auto& each : co_await weir::when_all(std::move(reports))) {
    if (each) {
      ++by_node[each->node()];
      ++answered;
      readings += each->readings();
    }
  }
  fmt::print("{:3} stations answered, with {:4} readings: {}\n", answered, readings, by_node);
  std::fflush(stdout);
  co_return (answered == station_count) && by_node.contains(newest);
}

weir::task<> direct(weir::context& ctx, int seconds) {
  const weir::node node{ctx};
  const weir::cluster cluster{ctx, node};
  const weir::observer observer{ctx, node, cluster, {.dashboard = true}};
  fmt::print("dashboard: {}\n", observer.dashboard_url());
  co_await cluster.provide(archives, ctx.spawn<archive>());
  const auto all = shard(cluster, "seed");

  const weir::supervisor nodes{ctx, weir::one_for_one, {.name = "nodes"}};
  std::deque<weir::ref<weir::process_protocol>> running;
  int started = 0;
  std::string newest;
  const auto add = [&]() -> weir::task<> {
    newest = fmt::format("node-{}", ++started);
    const auto host =
        weir::process_child({.program = weir::this_program(),
                             .arguments = {"--host", newest, "--seed", node.address()},
                             .on_ready = [](const std::string& /*note*/) {}});
    const weir::child_options once{.name = newest, .restart = weir::temporary};
    running.push_back(co_await nodes.add(once, host));
    fmt::print("added {}\n", newest);
  };
  co_await nodes.start();
  while (started < 3) {
    co_await add();
  }

  for (int second = 1; second <= seconds; ++second) {
    co_await weir::when_all(survey(all, newest), weir::sleep(1s));
    if (second % 10 == 2) {
      ::kill(co_await running.front().ask(weir::process_id{}), SIGKILL);
      fmt::print("killed {}\n", running.front().path());
      running.pop_front();
    } else if (second % 10 == 4) {
      co_await add();
    }
  }
  while (!co_await survey(all, newest)) {
    co_await weir::sleep(100ms);
  }
}

} // namespace
} // namespace stations

int main(int argc, char** argv) {
  int seconds = 30;
  std::string name;
  std::string seed;
  CLI::App app{"Weather stations on three nodes, which are killed and added as it runs."};
  app.add_option("--seconds", seconds, "How long to run")->capture_default_str();
  app.add_option("--host", name, "Be the node with this name")
      ->needs(app.add_option("--seed", seed, "The address of the seed"));
  CLI11_PARSE(app, argc, argv);
  // The nodes stop one after another, and each may take five seconds.
  return weir::run({.shutdown_deadline = std::chrono::seconds{30}, .log_events_per_second = 0},
                   [&](weir::context& ctx) {
                     return name.empty() ? stations::direct(ctx, seconds)
                                         : stations::host(ctx, name, seed);
                   });
}
