#include "nodes.hpp"
#include "support/port.hpp"

#include <weir/actors/when.hpp>

#include <csignal>
#include <future>

namespace network_test {
namespace {

// With a shorter failure_timeout than the default, a busy machine would lose healthy peers.
const weir::node_options impatient{.resume_grace = 500ms};

strings impatient_too() {
  return {"WEIR_NODE_RESUME_GRACE=500ms"};
}

/// For a node that is dialled after it has gone, when no stranger may have its port.
strings on_reserved_port() {
  return {"WEIR_NODE_LISTEN=" + support::reserve_address()};
}

void have_consume(near_node& near, const far_node& consumer, far_node& producer) {
  Order order;
  order.set_consume_from(producer.address);
  ask(near.find(consumer.address), order);
  producer.await("run started");
}

// The cases run side by side, because each lasts as long as its timeout.
TEST_CASE("a frozen peer is lost, whatever was going on, and dialling it times out") {
  const far_node idle;
  const far_node behind_proxy;
  // The proxy has a small receive buffer, so once it is frozen the sender's socket backs up.
  const far_node flooded{{}, {"--proxy", "0", behind_proxy.address}};
  const far_node producer;
  const far_node consumer;
  far_node abandoned{impatient_too()};
  near_node near{impatient};
  near_node newcomer{{.connect_timeout = 2s}};

  const servant_ref watched = near.find(idle.address);
  const servant_ref fed = near.find(flooded.address);
  Order large;
  large.mutable_ballast()->resize(15 * mib);
  auto notice = watched.stopped();
  ask(watched);
  ask(fed, large); // Widens gRPC's window, which would otherwise hold the next one back.
  have_consume(near, consumer, abandoned);

  auto streaming = std::async([&] {
    near.consume(producer.address, endless, 1000,
                 [&](const Note& note) { note.number() == 0 ? producer.freeze() : void(); });
  });
  for (const far_node* each : {&idle, &flooded, &consumer}) {
    each->freeze();
  }
  auto unanswered = fed.ask(large, weir::forever);

  check_fails(errc::unreachable, "no answer within 2s", [&] { newcomer.find(idle.address); });
  const weir::exit_reason reason = std::move(notice).get();
  CHECK(reason.cause().code() == errc::connection_lost);
  check_fails(errc::connection_lost, flooded.address, [&] { std::move(unanswered).get(); });
  check_fails(errc::connection_lost, "did not come back", [&] { streaming.get(); });
  abandoned.await("run freed");
}

TEST_CASE("a node with every worker busy is not lost") {
  const far_node far;
  near_node near;
  const servant_ref servant = near.find(far.address);
  Order slow;
  slow.set_spin_milliseconds(6000); // Past the failure_timeout.
  slow.set_reply_bytes(15 * mib);
  CHECK(ask(servant, slow).size() == 15 * mib);
  CHECK(ask(servant).empty());
}

TEST_CASE("a node that restarts on its address is not taken for the old one") {
  std::optional<far_node> far{std::in_place, on_reserved_port()};
  const std::string address = far->address;
  near_node watcher{{.failure_timeout = 1h}};
  near_node latecomer{{.failure_timeout = 1h}};
  const servant_ref watched = watcher.find(address);
  const servant_ref unused = latecomer.find(address);
  ask(watched);
  auto notice = watched.stopped();

  far.emplace(strings{"WEIR_NODE_LISTEN=" + address});
  const weir::exit_reason reason = std::move(notice).get();
  CHECK(reason.failed());
  CHECK_FALSE(watched.try_ask(Order{}, 1min).get());
  CHECK_FALSE(unused.try_ask(Order{}, 1min).get());
  CHECK(ask(watcher.find(address)).empty());
}

TEST_CASE("a node that is shut down tells its watchers, and exits") {
  far_node far;
  near_node near{{.failure_timeout = 1h}};
  const servant_ref servant = near.find(far.address);
  auto notice = servant.stopped();
  ask(servant);
  ::kill(far.id(), SIGTERM);
  const weir::exit_reason reason = std::move(notice).get();
  CHECK_FALSE(reason.normal());
  CHECK(far.wait() == 128 + SIGTERM);
  CHECK(far.errors.empty());
}

TEST_CASE("a web request or a silent connection is closed, and disturbs nothing") {
  const far_node far;
  near_node near;
  const servant_ref servant = near.find(far.address);
  ask(servant);
  const std::array<loopback_socket, 2> strangers;
  for (const loopback_socket& each : strangers) {
    each.connect(far.address);
  }
  const std::string request = "GET / HTTP/1.1\r\nHost: localhost\r\n\r\n";
  REQUIRE(::write(strangers[0].get(), request.data(), request.size()) == std::ssize(request));
  for (const loopback_socket& each : strangers) {
    CHECK(ask(servant).empty());
    for (char byte = 0; ::read(each.get(), &byte, 1) == 1;) {
    }
  }
  CHECK(ask(servant).empty());
}

TEST_CASE("a stream fails when its producer is killed") {
  const far_node far{on_reserved_port()};
  near_node near{impatient};
  check_fails(errc::connection_lost, "stream \"notes\" on " + far.address, [&] {
    near.consume(far.address, endless, 100, [&](const Note& note) {
      if (note.number() == 1000) {
        ::kill(far.id(), SIGKILL);
      }
    });
  });
}

TEST_CASE("a stream's source is freed when its consumer is killed") {
  far_node producer{impatient_too()};
  const far_node consumer;
  near_node near;
  have_consume(near, consumer, producer);
  ::kill(consumer.id(), SIGKILL);
  producer.await("run freed");
  CHECK(ask(near.find(producer.address)).empty());
}

weir::task<std::size_t> count_in_short_streams(weir::peer far, std::size_t streams) {
  std::vector<weir::task<std::vector<Note>>> runs;
  while (runs.size() < streams) {
    runs.push_back(notes_from(far, runs.size() % 2) | weir::to_vector());
  }
  std::size_t count = 0;
  for (const auto& each : co_await weir::when_all(std::move(runs))) {
    count += each.size();
  }
  co_return count;
}

TEST_CASE("thousands of short streams complete though their node stops right after them") {
  constexpr std::size_t streams = 2000;
  far_node far{{"WEIR_NODE_FAILURE_TIMEOUT=1min"}};
  near_node near{{.failure_timeout = 1min}};
  Order order;
  order.set_stop_after_runs(streams);
  ask(near.find(far.address), order);
  CHECK(near.system.run(count_in_short_streams(near.node.peer(far.address), streams))
        == streams / 2);
  CHECK(far.wait() == 0);
}

TEST_CASE("a stream has no gap or duplicate though a proxy is killed and restarted") {
  const far_node far{{"WEIR_NODE_RESUME_GRACE=1min"}};
  near_node near{{.resume_grace = 1min}};
  const std::string address = support::reserve_address();
  std::optional<far_node> proxy{std::in_place, strings{}, strings{"--proxy", address, far.address}};
  std::uint64_t seen = 0;
  std::uint64_t in_place = 0;
  near.consume(address, 40'000, 1000, [&](const Note& note) {
    in_place += note.number() == seen++ ? 1U : 0U;
    if (seen % 10'000 == 1) {
      proxy.emplace(strings{}, strings{"--proxy", address, far.address});
    }
  });
  CHECK(seen == 40'000);
  CHECK(in_place == seen);
}

} // namespace
} // namespace network_test
