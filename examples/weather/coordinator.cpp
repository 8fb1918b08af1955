#include "progress.hpp"
#include "rows.hpp"
#include "weather.hpp"

#include "weir/observe.hpp"
#include "weir/remote.hpp"
#include "weir/supervision.hpp"

#include <fmt/core.h>

#include <csignal>

namespace weather {
namespace {

using namespace std::chrono_literals;
using process = weir::ref<weir::process_protocol>;

constexpr std::size_t block_bytes = std::size_t{512} * 1024;

/// Kills a worker with SIGKILL, and waits for its successor.
weir::task<> kill_one(const std::vector<process>& workers) {
  const process& victim = workers[weir::random() % workers.size()];
  const int killed = co_await victim.ask(weir::process_id{}, weir::forever);
  ::kill(killed, SIGKILL);
  while (co_await victim.ask(weir::process_id{}, weir::forever) == killed) {
    co_await weir::sleep(1ms);
  }
}

} // namespace

void announce(const weir::observer& observer) {
  if (!observer.dashboard_url().empty()) {
    fmt::print(stderr, "dashboard: {}\n", observer.dashboard_url());
  }
}

weir::task<> coordinate(weir::context& ctx, job wanted) {
  const weir::node node{ctx, wanted.network};
  const weir::observer observer{ctx, node, wanted.observe};
  announce(observer);
  const auto watcher = ctx.spawn<progress>();
  const weir::workers<Block, Summary> workers;
  const auto enlist = [=](const std::string& name, const std::string& address) {
    workers.add(name, node.peer(address).flow<Block, Summary>("summarise")
                          | weir::map([=](Summary summary) {
                              watcher.tell(rows_done{name, summary.rows()});
                              return summary;
                            }));
  };
  for (const std::string& address : wanted.workers) {
    enlist(address, address);
  }

  const weir::supervisor tree{
      ctx, weir::one_for_one, {.name = "weather", .restarts = wanted.chaos ? 10'000U : 100U}};
  std::vector<process> processes;
  for (unsigned each = 1; wanted.workers.empty() && each <= wanted.nodes; ++each) {
    const std::string name = fmt::format("node-{}", each);
    processes.push_back(tree.child(
        {.name = name, .backoff = {5ms, 50ms}},
        weir::process_child(
            {.program = weir::this_program(),
             .arguments = {"--serve=127.0.0.1:0", fmt::format("--chaos={}", wanted.chaos)},
             .on_ready = [=](const std::string& address) { enlist(name, address); }})));
  }
  co_await tree.start();

  // Under chaos, a worker is killed as the first block passes, and now and then after that.
  const auto wreak = [&, first = true](Block block) mutable -> weir::task<Block> {
    if (wanted.chaos && !processes.empty()
        && (std::exchange(first, false) || disaster_strikes(block.rows().size()))) {
      co_await kill_one(processes);
    }
    co_return block;
  };
  const auto report = [=](const std::string& name, const weir::error& cause) {
    watcher.tell(worker_lost{name, cause});
  };

  const weir::source<std::string> text =
      wanted.file.empty() ? endless_rows() : weir::chunks(wanted.file, block_bytes);
  const station_table stations = co_await (text                                             //
                                           | weir::whole_lines()                            //
                                           | weir::map(block_maker{})                       //
                                           | weir::map_async(1, wreak)                      //
                                           | weir::named("weather/read")                    //
                                           | weir::distribute(workers, {.on_loss = report}) //
                                           | weir::fold(station_table{}, &station_table::merge));
  co_await watcher.ask(finish{});
  stations.print();
}

} // namespace weather
