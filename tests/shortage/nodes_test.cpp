#include "network/loopback.hpp"
#include "shortage.hpp"

#include "weir/observe.hpp"
#include "weir/remote.hpp"

#include <httplib.h>

namespace shortage {
namespace {

struct host {
  explicit host(const weir::node_options& options = {}) : node{actors.root(), options} {
    node.expose("root", actors.root().self());
  }

  void reach(const std::string& address) {
    actors.run(node.peer(address).find<weir::protocol<>>("root"));
  }

  weir::system actors{{.workers = 2}};
  weir::node node;
};

TEST_CASE("a node that is out of descriptors says so, and accepts again afterwards") {
  const captured_log log;
  const host server;
  {
    const network_test::loopback_socket early;
    const few_descriptors none;
    early.connect(server.node.address());
    log.await("connections to " + server.node.address() + " are waiting: Too many open files");
    check_nothing_spins();
  }
  CHECK_NOTHROW(host{{.connect_timeout = 1min}}.reach(server.node.address()));
}

TEST_CASE("a node that is out of descriptors cannot dial, and dials again afterwards") {
  const host server;
  host client{{.connect_timeout = 100ms}};
  const std::string address =
      GENERATE("127.0.0.1:", "localhost:") + network_test::port_of(server.node.address());
  CAPTURE(address);
  {
    const few_descriptors none;
    CHECK_THROWS_WITH(client.reach(address), ContainsSubstring(few_descriptors::cause));
    check_nothing_spins();
  }
  await_that([&] { return !weir::detail::guarded([&] { client.reach(address); }); });
}

TEST_CASE("the first node of a process", "[.alone]") {
  weir::system actors{{.workers = 2}};
  std::optional<weir::node> server;
  check_fails_clearly_until_it_fits([&] { server.emplace(actors.root()); });
  server->expose("root", actors.root().self());
  CHECK_NOTHROW(host{{.connect_timeout = 1min}}.reach(server->address()));
}

// In a new process, since gRPC takes most of its descriptors only once.
TEST_CASE("a node does not start without descriptors") {
  support::program alone{{std::filesystem::canonical("/proc/self/exe"), "[alone]"}};
  const int status = alone.wait();
  INFO(alone.output << alone.errors);
  CHECK(status == 0);
}

TEST_CASE("an observer that is out of descriptors says so, and answers afterwards") {
  const captured_log log;
  weir::system actors{{.workers = 2}};
  std::string url;
  check_fails_clearly_until_it_fits([&] {
    url = weir::observer{actors.root(), {.metrics_listen = "127.0.0.1:0"}}.metrics_url();
  });
  const std::string origin = url.substr(0, url.rfind('/'));
  {
    const network_test::loopback_socket early;
    const few_descriptors none;
    early.connect(origin);
    log.await(network_test::port_of(origin) + " are waiting: Too many open files");
    check_nothing_spins();
  }
  await_that([&] {
    const auto page = httplib::Client{origin}.Get("/healthz");
    return page && page->status == 200;
  });
}

} // namespace
} // namespace shortage
