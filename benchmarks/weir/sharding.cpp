#include "summer.hpp"

#include "weir/cluster.hpp"
#include "weir/streams.hpp"

#include <deque>
#include <set>

namespace bench {
namespace {

using summers = weir::entities<sums>;

const weir::placement_options placement{.name = "sums", .role = "host"};

weir::task<> await_owners(weir::cluster member, std::size_t hosts) {
  for (;; co_await weir::sleep(std::chrono::milliseconds{50})) {
    const std::vector<weir::shard_owner> shards = member.shards();
    std::set<std::string> owners;
    for (const weir::shard_owner& each : shards) {
      owners.insert(each.address);
    }
    if (shards.size() == placement.shards && owners.size() == hosts) {
      co_return;
    }
  }
}

/// Times `work(entities)` from a seed that hosts none.
template <class Work>
double time_sender(number size, std::size_t hosts, Work work) {
  weir::system actors{{.log_events_per_second = 0}};
  const weir::node node{actors.root()};
  const weir::cluster member{actors.root(), node};
  const summers all = member.shard<summer>(placement);
  ::setenv("WEIR_CLUSTER_REGISTRY", node.address().c_str(), 1);
  std::deque<server_process> servers;
  while (servers.size() < hosts) {
    servers.emplace_back("sharded-tell", size);
    actors.run(await_owners(member, servers.size()));
  }
  const stopwatch watch;
  check("the sum", actors.run(work(all)), sum_below(size));
  return watch.per_second(size);
}

weir::task<number> sum_of_sums(summers all, number count) {
  return weir::range(0, count)
         | weir::map_async_unordered(
             1024,
             [all](number id) {
               return all.ref(std::to_string(id)).ask(question(0), weir::forever);
             })
         | weir::fold(number{0},
                      [](number sum, const Total& each) { return sum + each.value() - 1; });
}

double spread(number size, number count, std::size_t hosts) {
  return time_sender(size, hosts, [=](summers all) -> weir::task<number> {
    for (number each = 0; each < size; ++each) {
      all.ref(std::to_string(each % count)).tell(make_reading(each));
    }
    co_return co_await sum_of_sums(all, count);
  });
}

} // namespace

void host_entities(number /*size*/) {
  weir::system actors;
  const weir::cluster member{actors.root(), weir::node{actors.root()},
                             weir::load_cluster_options({}, {.roles = {"host"}})};
  member.shard<summer>(placement);
  serve_on(1);
}

double sharded_tell(number size) {
  return time_sender(size, 1, [size](summers all) -> weir::task<number> {
    const auto entity = all.ref("0");
    for (number each = 0; each < size; ++each) {
      entity.tell(make_reading(each));
    }
    co_return co_await sum_of_sums(all, 1);
  });
}

double sharded_1000(number size) {
  return spread(size, 1000, 1);
}

double entities(number size) {
  return spread(size, size, 3);
}

} // namespace bench
