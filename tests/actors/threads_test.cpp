#include "cast.hpp"

#include "weir/actors/engine.hpp"

#include <sys/resource.h>

#include <latch>
#include <thread>

// Real threads. A test waits for the thing it expects, so a broken promise shows as a hang.
// Catch2's assertions are for the test's own thread only.
namespace cast {
namespace {

weir::system_options each_pool_size() {
  return {.workers = GENERATE(1U, 2U, 16U), .log_events_per_second = 0};
}

/// Passes itself and its partner back and forth for ever.
struct player {
  struct ball;
  using protocol = weir::protocol<void(ball)>;
  struct ball {
    weir::ref<protocol> from;
    weir::ref<protocol> to;
  };

  static void on(ball served) {
    const auto next = served.from;
    next.tell(ball{std::move(served.to), std::move(served.from)});
  }
};

/// Counts each sender's numbers for as long as they come in order.
struct tally {
  using numbered = std::pair<std::size_t, int>;
  using protocol = weir::protocol<void(numbered), std::vector<int>(echo)>;

  explicit tally(std::size_t senders) : counts(senders) {}
  void on(numbered each) { counts[each.first] += counts[each.first] == each.second ? 1 : 0; }
  std::vector<int> on(echo /*question*/) const { return counts; }

  std::vector<int> counts;
};

void breed(context& ctx, int depth, std::atomic<int>& living) {
  ++living;
  const auto counted = std::make_shared<on_exit>([&living] { --living; });
  ctx.after(weir::forever, [counted] {});
  for (int each = 0; depth > 0 && each < 3; ++each) {
    ctx.spawn<puppet>().tell(
        errand{[depth, &living](context& kid) { breed(kid, depth - 1, living); }});
  }
}

long context_switches() {
  rusage used{};
  ::getrusage(RUSAGE_SELF, &used);
  return used.ru_nvcsw;
}

} // namespace

TEST_CASE("busy pairs starve neither messages nor timers") {
  const auto options = each_pool_size();
  weir::system actors{options};
  for (unsigned pair = 0; pair < options.workers + 1; ++pair) {
    const auto one = actors.spawn<player>();
    one.tell(player::ball{actors.spawn<player>(), one});
  }
  CHECK(actors.spawn<puppet>().ask(echo{7, 1ms}, weir::forever).get() == 7);
}

TEST_CASE("an actor that floods itself or never really waits starves no one, and can be stopped") {
  weir::system actors{each_pool_size()};
  const auto flooder = actors.spawn<player>();
  for (int each = 0; each < 1000; ++each) {
    flooder.tell(player::ball{flooder, flooder});
  }
  const auto spinner = actors.spawn<puppet>();
  std::latch spinning{1};
  spinner.tell(errand{[&](context&) -> task<> {
    for (spinning.count_down();;) {
      auto [now, ready] = weir::make_promise<>();
      now.set();
      co_await std::move(ready);
    }
  }});
  spinning.wait();
  CHECK(actors.spawn<puppet>().ask(echo{7, 1ms}, weir::forever).get() == 7);
  for (const weir::any_ref& busy : {weir::any_ref{flooder}, weir::any_ref{spinner}}) {
    busy.stop();
    CHECK(busy.stopped().get().normal());
  }
}

TEST_CASE("a message sent by a handler that then computes does not wait for it") {
  std::latch received{2};
  weir::system actors{each_pool_size()};
  const std::array others{actors.spawn<puppet>(), actors.spawn<puppet>()};
  within(actors.spawn<puppet>(), [&](context&) {
    for (const puppet_ref& other : others) {
      other.tell(errand{[&](context&) { received.count_down(); }});
    }
    received.wait();
  });
  CHECK(received.try_wait());
}

TEST_CASE("as many handlers run at once as there are workers") {
  const auto options = each_pool_size();
  std::latch all_here{options.workers};
  weir::system actors{options};
  actors.run([&](context& root) {
    for (unsigned each = 0; each < options.workers; ++each) {
      root.spawn<puppet>().tell(errand{[&](context&) { all_here.arrive_and_wait(); }});
    }
  });
  all_here.wait();
  CHECK(actors.shutdown().missed.empty());
}

TEST_CASE("idle workers park, and wake for the next message") {
  weir::system actors{each_pool_size()};
  const auto actor = actors.spawn<puppet>();
  // A worker that polled, or a watchdog that ticked on, would wake fifty times in each such wait.
  const auto wakes_while_idle = [&] {
    const long before = context_switches();
    weir::gate{}.wait_until(std::chrono::steady_clock::now() + 50ms);
    return context_switches() - before;
  };
  CHECK(actor.ask(echo{1}, weir::forever).get() == 1);
  bool quiet = false;
  for (int tries = 0; !quiet && tries < 1000; ++tries) {
    quiet = wakes_while_idle() <= 5;
  }
  CHECK(quiet);
  CHECK(actor.ask(echo{2}, weir::forever).get() == 2);
}

TEST_CASE("threads and actors that flood a small mailbox lose nothing, and keep their order") {
  constexpr int count = 2000;
  auto options = each_pool_size();
  const auto policy = GENERATE(weir::overflow::keep, weir::overflow::reject);
  weir::system actors{options};
  const auto sink = actors.spawn<tally>({.mailbox = {.capacity = 4, .when_full = policy}}, 4U);
  const auto from_actor = [&](std::size_t sender) {
    return actors.spawn<puppet>().ask(errand{[&, sender](context&) -> task<> {
                                        for (int each = 0; each < count; ++each) {
                                          co_await sink.send(tally::numbered{sender, each});
                                        }
                                      }},
                                      weir::forever);
  };
  std::array sending{from_actor(0), from_actor(1)};
  std::jthread waits{[&] {
    for (int each = 0; each < count; ++each) {
      sink.send(tally::numbered{2, each}).get();
    }
  }};
  for (int each = 0; each < count; ++each) {
    if (!sink.try_tell(tally::numbered{3, each})) {
      sink.send(tally::numbered{3, each}).get();
    }
  }
  waits.join();
  for (auto& each : sending) {
    wait_for(each);
  }
  auto counts = sink.try_ask(echo{}, weir::forever).get();
  while (!counts && counts.error().code() == errc::mailbox_full) {
    counts = sink.try_ask(echo{}, weir::forever).get();
  }
  CHECK(counts.value() == std::vector(4, count));
}

TEST_CASE("a tell does not overtake a send that has just been let in") {
  std::atomic<int> last = -1;
  std::atomic<bool> in_order = true;
  const auto step = [&](int number) {
    return errand{[&, number](context&) { in_order = last.exchange(number) < number && in_order; }};
  };
  weir::system actors{each_pool_size()};
  const auto sink =
      actors.spawn<puppet>({.mailbox = {.capacity = 2, .when_full = weir::overflow::drop_oldest}});
  for (int each = 0; each < 4000; each += 2) {
    sink.send(step(each)).get();
    sink.tell(step(each + 1));
  }
  actors.shutdown();
  CHECK(in_order);
  CHECK(last == 3999);
}

TEST_CASE("a reply that races its deadline is taken or is a dead letter") {
  constexpr int count = 1000;
  weir::system actors{each_pool_size()};
  const auto server = actors.spawn<puppet>();
  std::atomic<std::uint64_t> answered = 0;
  std::jthread thread{[&] {
    for (int each = 0; each < count; ++each) {
      answered += server.try_ask(echo{}, 1us * (each % 50)).get() ? 1 : 0;
    }
  }};
  actors.run([&](context&) -> task<> {
    for (int each = 0; each < count; ++each) {
      answered += co_await server.try_ask(echo{}, 1us * (each % 50)) ? 1 : 0;
    }
  });
  thread.join();
  server.ask(echo{}, weir::forever).get();
  actors.run(weir::yield());
  CHECK(answered + actors.dead_letters() == 2 * count);
}

TEST_CASE("a foreign thread may complete a promise while the system that awaits it ends") {
  const auto options = each_pool_size();
  for (int round = 0; round < 10; ++round) {
    std::jthread foreign;
    weir::system actors{options};
    CHECK(round == actors.run([&](context&) {
      auto [answer, outcome] = weir::make_promise<int>();
      foreign = std::jthread{[round, given = std::move(answer)]() mutable { given.set(round); }};
      return std::move(outcome);
    }));
  }
}

TEST_CASE("blocking calls leave the workers free, and queue behind their pool's limit") {
  auto options = each_pool_size();
  options.blocking_threads = 3;
  std::latch pool_full{3};
  std::latch may_go{1};
  std::atomic<int> begun = 0;
  weir::system actors{options};
  auto all_done = actors.spawn<puppet>().ask(errand{[&](context&) -> task<> {
                                               std::vector<weir::future<>> calls;
                                               while (calls.size() < 8) {
                                                 calls.push_back(weir::blocking([&] {
                                                   begun++ < 3 ? pool_full.count_down() : void();
                                                   may_go.wait();
                                                 }));
                                               }
                                               co_await weir::when_all(std::move(calls));
                                             }},
                                             weir::forever);
  pool_full.wait();
  CHECK(actors.spawn<puppet>().ask(echo{1, 1ms}, weir::forever).get() == 1);
  CHECK(begun == 3);
  may_go.count_down();
  wait_for(all_done);
  CHECK(begun == 8);
}

TEST_CASE("a tree that is stopped while it grows leaves no one behind") {
  weir::system actors{each_pool_size()};
  std::atomic<int> living = 0;
  for (int round = 0; round < 30; ++round) {
    const auto top = actors.spawn<puppet>();
    within(top, [&](context& ctx) { breed(ctx, 4, living); });
    round % 3 == 0 ? top.drain() : round % 3 == 1 ? top.stop() : top.kill();
    top.stopped().get();
    REQUIRE(living == 0);
  }
}

TEST_CASE("asks from threads that race the system's end are answered or refused") {
  std::array<errc, 3> endings{};
  std::latch asking{endings.size()};
  std::vector<std::jthread> threads;
  {
    weir::system actors{each_pool_size()};
    for (errc& ending : endings) {
      threads.emplace_back([&, server = actors.spawn<puppet>()] {
        auto answer = server.try_ask(echo{}, weir::forever).get();
        for (asking.count_down(); answer;) {
          answer = server.try_ask(echo{}, weir::forever).get();
        }
        ending = answer.error().code();
      });
    }
    asking.wait();
  }
  threads.clear();
  CHECK(endings == std::array{errc::stopped, errc::stopped, errc::stopped});
}

TEST_CASE("refs and futures may outlive their system") {
  puppet_ref survivor;
  std::optional<weir::future<weir::exit_reason>> stopped;
  {
    weir::system actors{each_pool_size()};
    survivor = actors.spawn<puppet>({.name = "old"});
    stopped = actors.spawn<puppet>().stopped();
  }
  survivor.tell(note{});
  survivor.stop();
  CHECK(failure_of(survivor.ask(echo{})).text == "old did not take cast::echo: it has stopped");
  CHECK(failure_of(survivor.send(note{})).code == errc::stopped);
  survivor = {};
  CHECK(wait_for(*stopped).cause().what() == std::string{"shut down"});
}

TEST_CASE("actors of two systems can ask each other") {
  weir::system near{each_pool_size()};
  weir::system far{{.workers = 1}};
  const auto server = far.spawn<puppet>();
  CHECK(near.run([&](context&) { return server.ask(echo{7, 1ms}, weir::forever); }) == 7);
}

TEST_CASE("shutdown returns though an actor is stuck in a loop, and names it") {
  auto options = each_pool_size();
  options.shutdown_deadline = 200ms;
  std::latch stuck{1};
  std::latch freed{1};
  weir::system actors{options};
  const auto looper = actors.spawn<puppet>({.name = "looper"});
  looper.tell(errand{[&](context&) {
    stuck.count_down();
    freed.wait();
  }});
  stuck.wait();
  // On a slow machine, or behind the only worker, others may honestly miss so short a deadline.
  CHECK(std::ranges::count(actors.shutdown().missed, "looper") == 1);
  freed.count_down();
  actors.root().self().stopped().get();
}

} // namespace cast
