#include "network/loopback.hpp"
#include "support.hpp"
#include "support/port.hpp"

#include "weir/streams.hpp"
#include "weir/supervision.hpp"

#include <prometheus/counter.h>
#include <prometheus/registry.h>

namespace observing {
namespace {

bool has(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

std::string metrics_with(const observed& system, const support::strings& lines) {
  std::string text;
  eventually([&] {
    text = system.fetch("/metrics").body;
    return std::ranges::all_of(lines,
                               [&](const std::string& each) { return has(text, each + '\n'); });
  });
  return text;
}

TEST_CASE("metrics count by type and by stream, have the program's own, and pass promtool") {
  observed system;
  const weir::supervisor tree{system.actors.root()};
  const auto child = tree.child<servant>("an-instance");
  tree.start().get();
  for (int each = 0; each < 99; ++each) {
    child.tell(each);
  }
  child.tell(std::string{"crash"});
  const auto gone = system.actors.spawn<servant>();
  gone.stop();
  gone.stopped().get();
  gone.tell(1);
  for (int run = 0; run < 3; ++run) {
    system.actors.run(weir::range(0, 1000) | weir::named("a \"b\"\n/c\\") | weir::ignore());
  }
  prometheus::BuildCounter()
      .Name("own_total")
      .Help("Own.")
      .Register(system.observer.metrics())
      .Add({})
      .Increment(7);

  const std::string text =
      metrics_with(system, {R"(weir_actors{type="observing::servant"} 1)",
                            R"(weir_messages_total{type="observing::servant"} 100)",
                            R"(weir_crashes_total{type="observing::servant"} 1)",
                            R"(weir_restarts_total{type="observing::servant"} 1)",
                            R"(weir_dead_letters_total{reason="stopped"} 1)",
                            R"(weir_stream_elements_total{stage="c\\",stream="a \"b\"\\x0a"} 3000)",
                            "own_total 7"});
  CHECK_THAT(text, !ContainsSubstring("an-instance"));

  support::program check{on_path({"promtool", "check", "metrics"})};
  check.feed(text);
  check.close_input();
  CHECK(check.wait() == 0);
  CHECK(check.errors.empty());
}

TEST_CASE("stream names past the limit share one label") {
  observed system;
  for (int each = 0; each < 600; ++each) {
    system.actors.run(weir::range(0, 1) | weir::named(std::to_string(each)) | weir::ignore());
  }
  const std::string text =
      metrics_with(system, {R"(weir_stream_elements_total{stage="",stream="other"} 88)"});
  CHECK(has(text, R"(stream="511")"));
  CHECK(!has(text, R"(stream="512")"));
}

TEST_CASE("Prometheus scrapes a node") {
  const observed system;
  const std::string& url = system.observer.metrics_url();
  const support::scratch_folder folder;
  const std::string config = folder.file(
      "prometheus.yml", "scrape_configs: [{job_name: weir, scrape_interval: 1s, static_configs: "
                        "[{targets: ['"
                            + url.substr(7, url.rfind('/') - 7) + "']}]}]");
  const std::string address = support::reserve_address(); // It does not say what port 0 gave it.
  const support::program server{
      on_path({"prometheus", "--config.file=" + config, "--log.level=error",
               "--storage.tsdb.path=" + folder / "data", "--web.listen-address=" + address})};
  page answer{};
  eventually([&] {
    answer = get("http://" + address + "/api/v1/query?query=weir_actors");
    return has(answer.body, R"("type":"observer")");
  });
  CHECK_THAT(answer.body, ContainsSubstring(R"("job":"weir")") && ContainsSubstring(R"(,"1"])"));
}

TEST_CASE("a program's metrics outlive the observer") {
  std::optional<observed> system{std::in_place};
  prometheus::Registry& registry = system->observer.metrics();
  auto& stops = prometheus::BuildCounter().Name("stops_total").Register(registry).Add({});
  system.reset();
  stops.Increment();
  CHECK(registry.Collect().at(0).metric.at(0).counter.value == 1);
}

TEST_CASE("readiness and health follow the supervision tree") {
  observed system;
  const auto await = [&](const char* path, int status, const char* text) {
    eventually([&] {
      const page answer = system.fetch(path);
      return answer.status == status && has(answer.body, text);
    });
  };
  weir::context& root = system.actors.root();
  const weir::supervisor tree{
      root, weir::one_for_one, {.name = "top", .restarts = 1, .within = 1h}};
  const auto child = tree.child<servant>({.name = "child", .backoff = {1h, 1h}});
  auto given_up = tree.stopped();
  await("/readyz", 503, "top has children to start");
  tree.start().get();
  await("/readyz", 200, "ok");

  child.tell(std::string{"once"});
  await("/readyz", 503, "top/child is waiting to start");
  CHECK(system.fetch("/healthz").status == 200);
  tree.restart_child("child").get();
  await("/readyz", 200, "ok");

  child.tell(std::string{"twice"});
  await("/healthz", 503, "top gave up");
  CHECK(system.fetch("/readyz").status == 503);
  weir::supervisor{root, weir::one_for_one, {.name = "top"}}.start().get();
  await("/healthz", 200, "ok");
}

TEST_CASE("health fails for a tree that gave up before the observer had looked at it") {
  observed system;
  const auto give_up = [](weir::context& owner, const char* name) -> weir::task<> {
    const weir::supervisor tree{owner, weir::one_for_one, {.name = name}};
    tree.child({}, weir::process_child({.program = "/no/such/program"}));
    static_cast<void>(co_await weir::attempt(tree.start()));
  };
  // One that another actor owns is that actor's concern.
  system.actors.spawn<servant>()
      .ask(servant::order{[&] { return give_up(weir::this_actor(), "inner"); }}, 1min)
      .get();
  system.actors.run(give_up(system.actors.root(), "top"));
  eventually([&] { return system.fetch("/healthz").status == 503; });
  CHECK_THAT(system.fetch("/healthz").body,
             ContainsSubstring("failed to start") && !ContainsSubstring("inner"));
}

TEST_CASE("slow clients keep no other from an answer, and the oldest is turned away") {
  const observed system;
  const std::string& url = system.observer.metrics_url();
  const std::vector<network_test::loopback_socket> slow(100);
  for (const auto& each : slow) {
    each.connect(url.substr(0, url.rfind('/')));
    ::send(each.get(), "GET /healthz HTTP/1.1\r\n", 23, MSG_NOSIGNAL);
  }
  CHECK(system.fetch("/healthz").status == 200);

  std::string answer(12, ' ');
  CHECK(::recv(slow.front().get(), answer.data(), answer.size(), 0) <= 0);
  ::send(slow.back().get(), "\r\n", 2, MSG_NOSIGNAL);
  ::recv(slow.back().get(), answer.data(), answer.size(), MSG_WAITALL);
  CHECK(answer == "HTTP/1.1 200");
}

TEST_CASE("the dashboard is served on loopback, only to the hosts that it expects") {
  const observed system{{.dashboard = true, .dashboard_hosts = {"Ops.Example"}}};
  const std::string& url = system.observer.dashboard_url();
  CHECK(url.starts_with("http://127.0.0.1:"));
  CHECK_THAT(get(url).body, ContainsSubstring("<title>Weir</title>"));
  for (const char* host : {"localhost:1", "[::1]:80", "[::1]", "ops.example:443"}) {
    CHECK_THAT(get(url + "report", host).body, ContainsSubstring(system.node.address()));
  }
  for (const char* host : {"other.example", "localhost.other.example:80", "127.0.0.1.example"}) {
    CHECK(get(url + "report", host).status == 403);
    CHECK(get(url, host).status == 403);
  }
  CHECK(get(url + "missing.js").status == 404);
  CHECK(system.fetch("/report").status == 404);
}

} // namespace
} // namespace observing
