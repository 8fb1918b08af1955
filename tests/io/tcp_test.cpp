#include "support.hpp"

#include <weir/actors/detail/descriptor.hpp>
#include <weir/streams/sinks.hpp>
#include <weir/streams/slices.hpp>

#include <fcntl.h>
#include <netinet/in.h>

namespace io_test {
namespace {

using weir::errc;
using weir::task;
using weir::tcp_connection;

task<> echo(tcp_connection peer) {
  co_await (peer.incoming() | peer.outgoing());
}

/// A system with a port on loopback.
struct network {
  explicit network(weir::tcp_options options = {})
      : listener{system.run(weir::tcp_listen({}, options))} {}

  void serve(weir::callback<tcp_connection> handle, std::size_t most = 100) {
    system.run([&](weir::context& ctx) { ctx.launch(listener.serve(handle, {most}), "server"); });
  }

  tcp_connection connect() { return system.run(weir::tcp_connect(listener.address())); }

  tcp_connection accept() {
    return system.run(listener.connections() | weir::take(1) | weir::to_vector()).front();
  }

  [[nodiscard]] bytes_source exchange(const bytes_source& request) const {
    return request | weir::tcp_client(listener.address());
  }

  weir::system system{quiet};
  weir::tcp_listener listener;
};

/// A port on loopback that the kernel gives to no one else, and on which nothing listens yet.
struct reserved_port {
  reserved_port() {
    const int shared = 1;
    sockaddr_in bound{AF_INET, 0, {htonl(INADDR_LOOPBACK)}, {}};
    socklen_t size = sizeof(bound);
    REQUIRE(::setsockopt(own.get(), SOL_SOCKET, SO_REUSEADDR, &shared, sizeof(shared)) == 0);
    REQUIRE(::bind(own.get(), reinterpret_cast<sockaddr*>(&bound), size) == 0);
    REQUIRE(::getsockname(own.get(), reinterpret_cast<sockaddr*>(&bound), &size) == 0);
    address.port = ntohs(bound.sin_port);
  }

  weir::detail::descriptor own{::socket(AF_INET, SOCK_STREAM, 0)};
  weir::tcp_address address;
};

/// Gives the count once it has stopped rising.
task<std::size_t> settled(const std::atomic<std::size_t>& count) {
  std::size_t seen = 0;
  while (count == 0 || std::exchange(seen, count) != count) {
    co_await weir::sleep(100ms);
  }
  co_return seen;
}

TEST_CASE("a listener is on loopback unless told otherwise, and is reached by name") {
  network net;
  net.serve(echo);
  const std::uint16_t port = net.listener.address().port;
  CHECK(to_string(net.listener.address()) == "127.0.0.1:" + std::to_string(port));
  CHECK(net.system.run(joined(pieces({"hi"}) | weir::tcp_client({"localhost", port}))) == "hi");
  CHECK(to_string(weir::tcp_address{"::1", 80}) == "[::1]:80");
  CHECK(failure_of(net.system, weir::tcp_listen({.host = ""})).code() == errc::unreachable);
}

TEST_CASE("more bytes than any buffer holds are echoed whole, and so are none") {
  network net;
  net.serve(echo);
  CHECK(net.system.run(net.exchange(pattern(24 * mib)) | weir::sha256())
        == net.system.run(pattern(24 * mib) | weir::sha256()));
  CHECK(net.system.run(joined(net.exchange(pieces({})))).empty());
}

TEST_CASE("a peer that has closed its side still receives all that is sent") {
  network net;
  auto [counted, count] = weir::make_promise<std::size_t>();
  net.serve([&](tcp_connection peer) -> task<> {
    co_await (pieces({"bye"}) | peer.outgoing());
    counted.set((co_await joined(peer.incoming())).size());
  });
  CHECK(net.system.run(joined(net.exchange(pattern(12 * mib)))) == "bye");
  const std::size_t received = count.get();
  CHECK(received == 12 * mib);
}

TEST_CASE("a port in use is a clear error, and is free once its listener has gone") {
  weir::system system{quiet};
  const auto [own, address] = reserved_port{};
  std::optional first{system.run(weir::tcp_listen(address))};
  const auto taken = failure_of(system, weir::tcp_listen(address));
  CHECK(taken.code() == errc::io);
  CHECK(taken.what() == "cannot listen on " + to_string(address) + ": Address already in use");
  first.reset();
  CHECK(system.run(weir::tcp_listen(address)).address().port == address.port);
}

TEST_CASE("a refused or unanswered connection is a clear error") {
  weir::system system{quiet};
  const auto [own, address] = reserved_port{};

  const auto refused = run_out(system, pieces({"x"}) | weir::tcp_client(address));
  CHECK(refused.failed_with(errc::unreachable));
  CHECK(refused.message() == "cannot connect to " + to_string(address) + ": Connection refused");

  REQUIRE(::listen(own.get(), 0) == 0);
  const auto fills_the_backlog = system.run(weir::tcp_connect(address));
  CHECK_THAT(failure_of(system, weir::tcp_connect(address, {.connect_timeout = 50ms})).what(),
             ContainsSubstring("timed out"));
}

TEST_CASE("a sender that fails or is cancelled never looks finished to its peer") {
  network net;
  const auto sent = run_out(net.system, net.exchange(pieces_then_failure({"part"})));
  CHECK(sent.message() == "upstream broke");
  CHECK(run_out(net.system, net.accept().incoming()).failed_with(errc::connection_lost));

  const auto client = net.connect();
  const auto server = net.accept();
  net.system.run(weir::when_any(pattern(SIZE_MAX) | client.outgoing(), weir::yield()));
  CHECK(run_out(net.system, server.incoming()).failed_with(errc::connection_lost));
}

TEST_CASE("a reset fails both directions, whichever meets it first") {
  network net;
  const auto client = net.connect();
  const auto server = net.accept();
  client.reset();
  const auto lost = failure_of(net.system, pattern(SIZE_MAX) | server.outgoing());
  CHECK_THAT(lost.what(), ContainsSubstring("lost the connection to " + to_string(server.peer())));
  CHECK(run_out(net.system, server.incoming()).failed_with(errc::connection_lost));
  CHECK(run_out(net.system, server.incoming()).failed_with(errc::invalid_argument));
}

TEST_CASE("a handler that throws resets its own connection and no other") {
  network net;
  net.serve([](tcp_connection peer) -> task<> {
    const int number = std::stoi(co_await joined(peer.incoming()));
    co_await (pieces(strings(1, std::to_string(2 * number))) | peer.outgoing());
  });
  const auto waiting = net.connect();
  CHECK(run_out(net.system, net.exchange(pieces({"x"}))).failed_with(errc::connection_lost));
  net.system.run(pieces({"21"}) | waiting.outgoing());
  CHECK(net.system.run(joined(waiting.incoming())) == "42");
}

TEST_CASE("connections over the limit wait their turn") {
  std::atomic<int> inside = 0; // A handler goes on after its client has the answer.
  std::atomic<bool> crowded = false;
  network net;
  net.serve(
      [&](tcp_connection peer) -> task<> {
        ++inside > 2 ? crowded = true : false;
        co_await weir::sleep(1ms);
        co_await echo(peer);
        --inside;
      },
      2);
  std::vector<task<std::string>> clients(20);
  std::ranges::generate(clients, [&] { return joined(net.exchange(pieces({"x"}))); });
  const strings answers = net.system.run(weir::when_all(std::move(clients)));
  CHECK(answers == strings(20, "x"));
  CHECK(!crowded);
}

TEST_CASE("a server that is asked to stop finishes the connections that it has") {
  network net;
  std::stop_source stop;
  const auto client = net.connect();
  auto [entered, inside] = weir::make_promise<>();
  const auto late_request = [&, &handling = inside]() -> task<std::string> {
    co_await std::move(handling);
    stop.request_stop();
    co_await (pieces({"late"}) | client.outgoing());
    co_return co_await joined(client.incoming());
  };
  const auto handle = [&handling = entered](tcp_connection peer) {
    handling.set();
    return echo(std::move(peer));
  };
  const auto ends = net.system.run(
      weir::when_all(net.listener.serve(handle, {.stop = stop.get_token()}), late_request()));
  CHECK(std::get<1>(ends) == "late");
}

TEST_CASE("cancelling a server resets the connections that it was handling") {
  network net;
  auto [entered, inside] = weir::make_promise<>();
  net.serve([&](tcp_connection) -> task<> {
    entered.set();
    co_await weir::sleep(1h);
  });
  const auto client = net.connect();
  inside.get();
  net.system.run([](weir::context& ctx) { ctx.cancel("server"); });
  CHECK(run_out(net.system, client.incoming()).failed_with(errc::connection_lost));
}

TEST_CASE("a peer that neither sends nor reads is timed out") {
  network net{{.idle_timeout = 30ms}};
  const auto silent = net.connect();
  const auto read = run_out(net.system, net.accept().incoming());
  CHECK(read.failed_with(errc::timeout));
  CHECK_THAT(read.message(), ContainsSubstring("was idle for 30"));
  const auto deaf = net.connect();
  CHECK(failure_of(net.system, pattern(SIZE_MAX) | net.accept().outgoing()).code()
        == errc::timeout);
}

TEST_CASE("a slow disk slows the sender, and loses nothing") {
  const scratch_folder folder;
  const auto disk = make_fifo(folder / "disk");
  const weir::detail::descriptor not_reading{::open(disk.c_str(), O_RDONLY | O_NONBLOCK)};
  network net;
  net.serve([&](tcp_connection peer) { return peer.incoming() | weir::to_file(disk); });
  constexpr std::size_t size = 64 * mib;
  std::atomic<std::size_t> made = 0;
  const auto stall_then_read = [&]() -> task<std::pair<std::size_t, std::string>> {
    const std::size_t stalled_at = co_await settled(made);
    co_return {stalled_at, co_await (weir::chunks(disk) | weir::sha256())};
  };
  const auto [stalled_at, digest] = std::get<1>(net.system.run(
      weir::when_all(joined(net.exchange(pattern(size, &made))), stall_then_read())));
  CHECK(stalled_at < size * 3 / 4); // Nearly all of which is in the kernel's buffers.
  CHECK(digest == net.system.run(pattern(size) | weir::sha256()));
}

} // namespace
} // namespace io_test
