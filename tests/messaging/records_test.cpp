// What a channel does with a connector's batches of records.

#include "common.hpp"

#include "weir/messaging/batched.hpp"
#include "weir/testkit.hpp"

namespace messaging_test {
namespace {

using weir::test::world;

/// A connector to whatever the test gives it.
struct given_ends final : binding {
  weir::setting_map settings() override { return {}; }
  weir::source<record_batch> incoming(on_ready /*ready*/) override { return *from; }
  weir::sink<record_batch> outgoing(on_ready /*ready*/) override { return *to; }

  std::optional<weir::source<record_batch>> from;
  std::optional<weir::sink<record_batch>> to;
};

const std::string connected = "[channels.a]\nconnector = 'given'\n";

/// The items below `count`, with bytes that are no item in place of `bad`.
std::vector<connector> reading_items(answers& source, int count, int bad = -1) {
  given_ends ends;
  ends.from =
      source.of(count)
      | map_payloads([bad](int n) { return n == bad ? "\xff" : encode(item(n), format::binary); })
      | packed();
  return {make_connector("given", ends)};
}

/// Has `write` deal with each record.
std::vector<connector> writing_by(const std::function<void(record_view&)>& write) {
  struct writer final : record_writer {
    void write_records(std::span<record_view> records) override {
      std::ranges::for_each(records, call);
    }
    std::function<void(record_view&)> call;
  };
  given_ends ends;
  ends.to = batched(
      [write] {
        auto made = std::make_unique<writer>();
        made->call = write;
        return made;
      },
      100);
  return {make_connector("given", ends)};
}

std::vector<int> sorted(std::vector<int> all) {
  std::ranges::sort(all);
  return all;
}

std::string as_text(int number) {
  return std::to_string(number);
}

} // namespace

TEST_CASE("a handler that fails within a batch has those before acknowledged, and is retried") {
  answers source;
  std::vector<int> seen;
  std::vector<int> acked_at_retry;
  world sim;
  const configured app{sim, connected, reading_items(source, 10)};
  app.consume("a", [&, failed = false](const Item& got) mutable {
    if (got.number() == 4) {
      acked_at_retry = source.acked;
      if (!std::exchange(failed, true)) {
        throw std::runtime_error{"again"};
      }
    }
    seen.push_back(got.number());
  });
  sim.run(app.run());
  CHECK(acked_at_retry == numbers(0, 4));
  CHECK(seen == numbers(0, 10));
  CHECK(source.acked == seen);
}

TEST_CASE("a record that cannot be decoded stops its channel after those before it") {
  answers source;
  std::vector<int> seen;
  world sim;
  const configured app{sim, connected, reading_items(source, 100, 5)};
  if (GENERATE(true, false)) {
    app.consume("a", [&](const Item& got) { seen.push_back(got.number()); });
  } else {
    const auto slow = [&](Item got) -> task<> {
      seen.push_back(got.number());
      co_await weir::sleep(1s);
    };
    app.consume("a", slow, {.concurrency = 3});
  }
  CHECK_THROWS_WITH(sim.run(app.run()), ContainsSubstring("not a binary"));
  CHECK(seen == numbers(0, 5));
  CHECK(sorted(source.acked) == seen);
  CHECK(source.refused.front() == 5);
}

TEST_CASE("a broadcast of records is answered once, and a bad one makes one dead letter") {
  weir::test::explore(10, [](world& sim) {
    answers source;
    std::array<int, 2> handled{};
    int letters = 0;
    const configured app{sim, connected + "broadcast = true\ndead_letter = 'dead'",
                         reading_items(source, 50, 20)};
    app.consume("a", [&](const Item&) { ++handled[0]; });
    app.consume("a", [&](message<Item> got) { ++handled[1], got.ack(); });
    app.consume("dead", [&](const std::string&) { ++letters; });
    sim.run(app.run());
    CHECK(handled == std::array{49, 49});
    CHECK(letters == 1);
    CHECK(sorted(source.acked) == numbers(0, 50));
    CHECK(source.refused.empty());
  });
}

TEST_CASE("a connector's batches keep to the channel's capacity") {
  answers source;
  world sim;
  const configured app{sim, connected + "capacity = 8", reading_items(source, INT32_MAX)};
  app.consume("a", [](const Item&) -> task<> { co_await weir::sleep(100ms); });
  app.start();
  sim.advance(1min);
  CHECK(app["a"].waiting > 0);
  CHECK(app["a"].waiting < 16);
  sim.run(app.stop());
  CHECK(source.refused.empty());
}

TEST_CASE("a record that a connector refuses is tried again alone, with its key") {
  answers source;
  std::vector<std::string> tried;
  world sim;
  const configured app{sim, connected + "on_failure = 'skip'", writing_by([&](record_view& each) {
                         tried.push_back(std::string{each.payload} + each.about.key());
                         if (each.payload == "1") {
                           each.nack({errc::bad_input, "no"});
                         }
                       })};
  app.produce("a", weir::range(0, 3) | weir::map([&](int n) {
                     return source.watch(as_text(n), n, n == 1 ? "k" : "");
                   }));
  sim.run(app.run());
  CHECK(tried == std::vector<std::string>{"0", "1k", "2", "1k", "1k"});
  CHECK(source.acked == std::vector{0, 2, 1});
  CHECK(app["a"].skipped == 1);
}

TEST_CASE("after an outage a connector gets what it had not acknowledged, in order") {
  weir::test::explore(10, [](world& sim) {
    answers source;
    std::vector<int> stored;
    bool failed = false;
    const configured app{sim, connected, writing_by([&](record_view& each) {
                           if (each.payload == "130" && !std::exchange(failed, true)) {
                             throw weir::error{errc::connection_lost, "gone"};
                           }
                           stored.push_back(std::stoi(std::string{each.payload}));
                           each.ack();
                         })};
    app.produce("a", source.of(500) | map_payloads(as_text));
    sim.run(app.run());
    CHECK(stored == numbers(0, 500));
    CHECK(source.acked == stored);
    CHECK(app["a"].restarts == 1);
    CHECK(app["a"].retried == 0);
  });
}

} // namespace messaging_test
