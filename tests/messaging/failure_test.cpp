#include "common.hpp"

#include "weir/messaging/polled.hpp"
#include "weir/testkit.hpp"

namespace messaging_test {
namespace {

using weir::test::world;

enum class style : std::uint8_t { function, coroutine, by_hand, sink };

/// A consumer of "a" that fails when `fails` says so, written in each way that there is.
void consume_as(style written, const app& in, const std::function<bool(int)>& fails) {
  const auto plain = [=](const Item& got) {
    if (fails(got.number())) {
      throw std::runtime_error{"poison"};
    }
  };
  const auto by_hand = [=](message<Item> got) {
    fails(got.payload.number()) ? got.nack({errc::failed, "poison"}) : got.ack();
  };
  if (written == style::function) {
    in.consume("a", plain);
  } else if (written == style::coroutine) {
    in.consume("a", [=](Item got) -> task<> { co_return plain(got); });
  } else if (written == style::by_hand) {
    in.consume("a", by_hand);
  } else {
    in.consume<Item>("a", weir::for_each(by_hand));
  }
}

struct poisoned {
  explicit poisoned(const std::string& settings, int failures = INT32_MAX)
      : app{sim, "[channels.a]\n" + settings} {
    app.produce("a", source.of(3) | map_payloads(item));
    consume_as(GENERATE(style::function, style::coroutine, style::by_hand, style::sink), app,
               [this, failures](int n) { return n == 1 && ++attempts <= failures; });
  }

  answers source;
  int attempts = 0;
  world sim;
  configured app;
};

} // namespace

TEST_CASE("by default a poison message is tried three times, refused, and stops its channel") {
  poisoned test{""};
  CHECK_THROWS_WITH(test.sim.run(test.app.run()), "channel \"a\" has stopped: poison");
  CHECK(test.attempts == 3);
  CHECK(test.sim.elapsed() >= 240ms);
  CHECK(std::ranges::count(test.source.refused, 1) == 1);
  CHECK(test.source.acked.size() + test.source.refused.size() == 3);
  CHECK_FALSE(test.app["a"].alive());
}

TEST_CASE("a processor's refusal that comes after its input has ended is still a failure") {
  world sim;
  answers source;
  const configured app{sim, ""};
  app.produce("a", source.of(1) | map_payloads(item));
  app.process("a", "b", [](message<Item> got) -> std::optional<message<Item>> {
    weir::this_actor().after(
        1s, [held = std::move(got)]() mutable { held.nack({errc::failed, "late"}); });
    return std::nullopt;
  });
  app.consume("b", [](const Item& /*got*/) {});
  CHECK_THROWS_WITH(sim.run(app.run()), ContainsSubstring("late"));
  CHECK(source.refused == std::vector{0});
}

TEST_CASE("messages that the next reader never took are neither blamed nor skipped") {
  world sim;
  answers source;
  const configured app{sim, "[channels.a]\non_failure = 'skip'"};
  app.produce("a", source.of(100) | map_payloads(item));
  app.process("a", "b", [](message<Item> got) { return got; });
  app.consume<Item>("b", weir::take(5) | weir::for_each([](message<Item> got) { got.ack(); }));
  sim.run(app.run());
  CHECK(source.acked == numbers(0, 5));
}

TEST_CASE("a message that succeeds at a later attempt is acknowledged") {
  poisoned test{"attempts = 5\nbackoff = '1s'", 4};
  test.sim.run(test.app.run());
  CHECK(test.source.acked.size() == 3);
  CHECK(test.app["a"].retried == 4);
  CHECK(test.sim.elapsed() >= 9s);
}

TEST_CASE("a skipped message is acknowledged, counted and reported") {
  poisoned test{"on_failure = 'skip'\nattempts = 1"};
  test.sim.run(test.app.run());
  CHECK(test.source.acked.size() == 3);
  CHECK(test.app["a"].skipped == 1);
  CHECK(test.app["a"].last_failure == "poison");
}

TEST_CASE("a dead letter has the payload and the reason, and its source waits for it") {
  poisoned test{"dead_letter = 'dead'\nformat = 'json'"};
  std::optional<record> letter;
  test.app.consume("dead", [&](record got) { letter.emplace(std::move(got)); });
  test.app.start();
  test.sim.advance(1s);
  REQUIRE(letter);
  CHECK(letter->payload == R"({"number":1})");
  CHECK(letter->headers()
        == header_map{{"dead-letter-channel", "a"}, {"dead-letter-reason", "poison"}});
  CHECK(test.source.acked == std::vector{0, 2});
  letter->ack();
  test.sim.run(test.app.finished());
  CHECK(test.source.acked == std::vector{0, 2, 1});
}

TEST_CASE("a failure stops the channels that feed it, and no others") {
  world sim;
  const configured app{sim, ""};
  const auto doomed = app.emitter<int>("a");
  const auto apart = app.emitter<int>("x");
  app.process("a", "b", [](int n) { return n; });
  app.consume("b", [](int) { throw std::logic_error{"broken"}; });
  app.consume("x", [](int) {});
  app.start();
  CHECK_THROWS_AS(doomed.send(1).get(), std::logic_error);
  CHECK(doomed.send(2).as_result().get().error().code() == errc::stopped);
  apart.send(3).get();
  CHECK(app["a"].state == channel_state::failed);
  CHECK(app["x"].ready());
}

TEST_CASE("a flow that fails is restarted with the messages that it held, up to its attempts") {
  const int failures = GENERATE(2, 3);
  answers source;
  int thrown = 0;
  std::vector<int> seen;
  world sim;
  const configured app{sim, ""};
  app.produce("a", source.of(5));
  app.process<int>("a", "b", map_payloads([&](int n) {
                     return n == 2 && thrown++ < failures ? throw std::runtime_error{"oops"} : n;
                   }));
  app.consume("b", [&](int n) { seen.push_back(n); });
  app.start();
  sim.settle();
  CHECK(app["a"].state == channel_state::restarting);
  CHECK(sim.run(weir::attempt(app.finished())).has_value() == (failures == 2));
  CHECK(seen == numbers(0, failures == 2 ? 5 : 2));
  CHECK(source.acked == seen);
  CHECK(app["a"].restarts == 2);
}

TEST_CASE("a message that a flow drops without an answer is not lost") {
  answers source;
  world sim;
  const configured app{sim, ""};
  app.produce("a", source.of(1));
  app.consume<int>("a", weir::ignore());
  CHECK_THROWS_WITH(sim.run(app.run()), ContainsSubstring("neither ack nor nack"));
  CHECK(source.refused == std::vector{0});
}

TEST_CASE("a polled source fetches one batch ahead, and commits after its stream has ended") {
  struct tally {
    std::uint64_t fetched = 0;
    std::size_t acked = 0;
    bool committed = false;
  };
  struct counter final : poller {
    explicit counter(tally& kept) : counts{kept} {}
    bool fetch(intake& into) override {
      while (into.room() > 0) {
        into.add("", {}, counts.fetched++);
      }
      return true;
    }
    void settle(std::span<const answer> all) override {
      for (const auto [first, end, given] : all) {
        counts.acked += given == answer::verdict::acked ? end - first : 0;
      }
    }
    void commit() override { counts.committed = true; }
    tally& counts;
  };

  tally counts;
  world sim;
  const auto slowly = [](record each) -> task<record> {
    co_await weir::sleep(1s);
    co_return each;
  };
  auto held =
      sim.run(polled([&] { return std::make_unique<counter>(counts); }, {.batch = 10}) | unpacked()
              | weir::map_async(1, slowly) | weir::take(15) | weir::to_vector());
  CHECK(counts.fetched == 30);
  sim.advance(1s);
  CHECK_FALSE(counts.committed);
  std::ranges::for_each(held, &record::ack);
  sim.settle();
  CHECK(counts.acked == 15);
  CHECK(counts.committed);
}

} // namespace messaging_test
