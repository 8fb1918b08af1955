#include "support.hpp"

#include "weir/cluster.hpp"

#include <shop.pb.h>

namespace observing {
namespace {

struct bin {
  using protocol = weir::protocol<void(shop::Delivery)>;
  static void on(const shop::Delivery& /*arrived*/) {}
};

struct member {
  explicit member(const weir::cluster_options& options) : cluster{actors.root(), node, options} {
    static_cast<void>(cluster.shard<bin>({.name = "bins", .shards = 8}));
  }

  [[nodiscard]] page readiness() const { return beside_metrics(observer, "/readyz"); }

  weir::system actors{{.workers = 2, .log_events_per_second = 0}};
  weir::node node{actors.root()};
  weir::cluster cluster;
  weir::observer observer{actors.root(),
                          node,
                          cluster,
                          {.metrics_listen = "127.0.0.1:0", .dashboard = true, .interval = 50ms}};
};

TEST_CASE("members and shards are shown, and a node is ready only while it is a member") {
  const member seed{{.roles = {"seed"}, .lease = 1min}};
  const member other{{.registry = seed.node.address(), .roles = {"edge"}, .lease = 1min}};
  eventually([&] { return seed.readiness().status == 200 && other.readiness().status == 200; });

  std::string table;
  eventually([&] {
    support::program tool{{WEIR_TOOL, "members", seed.node.address()}};
    tool.wait();
    table = tool.output;
    return table.find("yes     edge   bins ") != std::string::npos
           && table.find("yes     seed   bins ") != std::string::npos;
  });
  CHECK_THAT(table, ContainsSubstring(other.node.address()));
  CHECK_THAT(beside_metrics(seed.observer, "/metrics").body,
             ContainsSubstring("weir_cluster_members 2\n")
                 && ContainsSubstring(R"(weir_cluster_shards{name="bins"})"));
  const std::string answered = R"({"address":")" + other.node.address() + R"(","problem":"")";
  eventually([&] { // A report leaves out a peer that is slow to answer.
    return get(seed.observer.dashboard_url() + "report").body.find(answered) != std::string::npos;
  });

  other.cluster.leave().get();
  CHECK(other.readiness().status == 503);
  CHECK_THAT(other.readiness().body, ContainsSubstring("not a full member"));
  CHECK(beside_metrics(other.observer, "/healthz").status == 200);
}

} // namespace
} // namespace observing
