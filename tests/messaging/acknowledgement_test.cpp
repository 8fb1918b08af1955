#include "common.hpp"

#include "weir/messaging/offset_ledger.hpp"
#include "weir/testkit.hpp"

#include <random>

namespace messaging_test {

using weir::test::world;

TEST_CASE("a message is acknowledged only when all that was made from it has been") {
  answers source;
  std::vector<message<std::vector<int>>> held;
  world sim;
  const configured app{sim, ""};
  app.produce("a", source.of(4));
  app.process("a", "b", [](int n) { return n == 0 ? std::nullopt : std::optional{n}; });
  app.process("b", "c", [](int n) { return std::vector{n, -n, n * 10}; });
  app.process<int>("c", "d", filter_payloads([](int n) { return n > 0; }) | map_payloads([](int n) {
                               return n + 1;
                             }) | expand_payloads([](int n) {
                               return std::vector{n};
                             }) | batch_payloads(1s, {.elements = 3}));
  app.consume("d", [&](message<std::vector<int>> batch) { held.push_back(std::move(batch)); });
  app.start();
  sim.settle();

  REQUIRE(held.size() == 2);
  CHECK(held[0].payload == std::vector{2, 11, 3});
  CHECK(source.acked == std::vector{0});
  held[1].ack(); // It holds all of 3, and only half of 2.
  CHECK(source.acked == std::vector{0, 3});
  held[0].ack();
  sim.run(app.finished());
  CHECK(source.acked == std::vector{0, 3, 1, 2});
  CHECK(source.refused.empty());
}

TEST_CASE("when one receiver of a broadcast fails, the source hears one nack and no ack") {
  weir::test::explore(20, [](world& sim) {
    answers source;
    int handled = 0;
    const configured app{sim, "[channels.news]\nbroadcast = true"};
    app.produce("news", source.of(1));
    app.consume("news", [&](int) { ++handled; });
    app.consume("news", [](int) { throw std::runtime_error{"no thanks"}; });
    app.consume("news", [&](int) { ++handled; });
    CHECK_THROWS_WITH(sim.run(app.run()), "channel \"news\" has stopped: no thanks");
    CHECK(handled == 2);
    CHECK(source.refused == std::vector{0});
    CHECK(source.acked.empty());
  });
}

TEST_CASE("a merge takes from every producer, and ends with the last") {
  std::vector<int> seen;
  world sim;
  const configured app{sim, "[channels.all]\nmerge = true"};
  app.produce("all", weir::range(0, 3));
  app.produce("all",
              [next = 3]() mutable { return next < 6 ? std::optional{next++} : std::nullopt; });
  app.produce("all", [next = 6]() mutable -> task<std::optional<int>> {
    co_await weir::sleep(1s);
    co_return next < 9 ? std::optional{next++} : std::nullopt;
  });
  app.consume("all", [&](int n) { seen.push_back(n); });
  sim.run(app.run());
  std::ranges::sort(seen);
  CHECK(seen == numbers(0, 9));
}

TEST_CASE("results keep the key and headers, unless they are messages with their own") {
  std::vector<std::string> seen;
  world sim;
  const configured app{sim, ""};
  const auto in = app.emitter<int>("a");
  app.process("a", "b", [](int n) { return n; });
  app.process("b", "c", [](const message<int>& got) {
    auto made = got.with(got.key());
    made.set_key("new");
    return made;
  });
  app.consume("c", [&](const message<std::string>& got) {
    seen = {got.payload, got.key(), std::string{got.header("h").value_or("none")}};
  });
  app.start();
  in.send(message{1, metadata{"old", {{"h", "v"}}}}).get();
  CHECK(seen == std::vector<std::string>{"old", "new", "v"});
}

TEST_CASE("a trace follows a message through every kind of handler, and no other message") {
  std::vector<std::optional<weir::trace_context>> seen;
  world sim;
  const configured app{sim, ""};
  const auto in = app.emitter<int>("a");
  app.process("a", "b", [](int n) { return message{n}; });
  app.process("b", "c", [](int n) -> task<message<int>> {
    co_await weir::sleep(1s);
    co_return message{n};
  });
  app.consume("c", [&](int) { seen.push_back(weir::current_trace()); });
  app.start();
  const auto trace = weir::trace_context::parse(
      "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01", "vendor=value");
  REQUIRE(trace);
  weir::with_trace(trace, [&] { static_cast<void>(in.send(1)); });
  in.send(2).get();
  CHECK(seen == decltype(seen){trace, std::nullopt});
}

TEST_CASE("acknowledgement can come before the call, or never") {
  const auto when = GENERATE(acknowledge::before, acknowledge::never);
  answers source;
  std::size_t acked_at_call = 9;
  world sim;
  const configured app{sim, ""};
  app.produce("a", source.of(1));
  app.consume("a", [&](int) { acked_at_call = source.acked.size(); }, {.ack = when});
  sim.run(app.run());
  CHECK(acked_at_call == (when == acknowledge::before ? 1U : 0U));
  CHECK(source.acked.size() == acked_at_call);
}

TEST_CASE("concurrent calls keep each key's order, through retries too") {
  weir::test::explore(10, [](world& sim) {
    std::map<int, std::vector<int>> by_key;
    std::set<int> failed_once;
    int running = 0;
    int most = 0;
    const configured app{sim, ""};
    app.produce("a", weir::range(0, 200) | weir::map([](int n) {
                       return message{n, metadata{std::to_string(n % 7)}};
                     }));
    const auto slow = [&](int n) -> task<int> {
      most = std::max(most, ++running);
      co_await weir::sleep(1ms * (weir::random() % 50));
      --running;
      if (n % 11 == 0 && failed_once.insert(n).second) {
        throw std::runtime_error{"again"};
      }
      co_return n;
    };
    app.process("a", "b", slow, {.concurrency = 4});
    app.consume("b", [&](int n) { by_key[n % 7].push_back(n); });
    sim.run(app.run());
    CHECK(most == 4);
    CHECK(app["b"].received == 200);
    CHECK(std::ranges::all_of(by_key,
                              [](auto& each) { return std::ranges::is_sorted(each.second); }));
  });
}

TEST_CASE("a slow consumer holds an endless producer back, and a stop drains what was made") {
  answers source;
  std::size_t made = 0;
  world sim;
  const configured app{sim, "[channels]\na.capacity = 8\nb.capacity = 8"};
  app.produce("a", source.of(INT32_MAX) | weir::peek([&](const auto&) { ++made; }));
  app.process("a", "b", [](int n) { return n; });
  app.consume("b", [](int) -> task<> { co_await weir::sleep(100ms); });
  app.start();
  sim.advance(1min);
  CHECK(made - source.acked.size() <= 64);
  CHECK(app["b"].waiting > 0);
  CHECK(app["b"].state == channel_state::running);

  if (GENERATE(true, false)) {
    sim.run(app.stop());
    CHECK(app["b"].state == channel_state::finished);
  } else {
    CHECK(sim.shutdown().missed.empty());
  }
  CHECK(source.acked.size() == made);
  CHECK(source.refused.empty());
}

TEST_CASE("a stop that misses its deadline refuses what is left, and says so") {
  answers source;
  world sim;
  const configured app{sim, ""};
  app.produce("a", source.of(3));
  app.consume("a", [](int) -> task<> { co_await weir::sleep(weir::forever); });
  app.start();
  sim.settle();
  CHECK_THROWS_WITH(sim.run(app.stop()), ContainsSubstring("did not drain"));
  CHECK(source.refused.size() == 3);
}

TEST_CASE("a full emitter does as it was told") {
  const auto when_full =
      GENERATE(on_overflow::raise, on_overflow::drop, on_overflow::latest, on_overflow::fail);
  std::vector<int> seen;
  world sim;
  const configured app{sim, ""};
  const auto in = app.emitter<int>("a", {.capacity = 2, .when_full = when_full});
  app.consume("a", [&](int n) { seen.push_back(n); });
  auto first = in.send(1).as_result();
  static_cast<void>(in.send(2));
  CHECK_FALSE(in.has_room());
  if (when_full == on_overflow::drop) {
    CHECK(in.send(3).as_result().get().error().code() == errc::mailbox_full);
  } else if (when_full == on_overflow::latest) {
    static_cast<void>(in.send(3));
  } else {
    CHECK_THROWS_WITH(in.send(3), "the emitter for channel \"a\" is full");
  }
  app.start();
  sim.run(in.room());
  in.complete();
  CHECK(sim.run(weir::attempt(app.finished())).has_value() == (when_full != on_overflow::fail));
  CHECK(seen == (when_full == on_overflow::latest ? std::vector{2, 3} : std::vector{1, 2}));
  const bool first_arrived = std::move(first).get().has_value();
  CHECK(first_arrived == (when_full != on_overflow::latest));
  CHECK(in.send(4).as_result().get().error().code() == errc::stopped);
}

TEST_CASE("a ledger's position is the first offset not acknowledged, in any order") {
  std::vector<int> order = numbers(10, 200);
  std::ranges::shuffle(order, std::mt19937{GENERATE(range(0U, 10U))});
  offset_ledger ledger{10};
  std::set<int> open{order.begin(), order.end()};
  open.insert(200);
  for (const int each : order) {
    ledger.ack(static_cast<std::uint64_t>(each));
    open.erase(each);
    REQUIRE(std::cmp_equal(ledger.position(), *open.begin()));
  }
}

} // namespace messaging_test
