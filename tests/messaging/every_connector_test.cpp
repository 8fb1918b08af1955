// The suite that every connector passes.

#include "outside.hpp"

#include <list>

namespace messaging_test {
namespace {

std::string json_of(int number) {
  return encode(item(number), format::json);
}

/// A service that writes to an outside system, which readers are then started on.
struct trial {
  explicit trial(const std::string& name, const std::string& writer_settings = "")
      : place{make_outside(name, system)},
        writer{system, place.settings + writer_settings, {place.writer}} {
    writer.start();
  }
  ~trial() { system.shutdown(); }

  void send(const std::string& payload, metadata about = {}) {
    sent.push_back(out.send(record{payload, std::move(about)}));
  }

  void send_numbers(int first, int end) {
    for (int each = first; each < end; ++each) {
      send(json_of(each));
    }
  }

  void await_acknowledgements() {
    for (auto& each : std::exchange(sent, {})) {
      std::move(each).get();
    }
  }

  configured& reader(const std::string& more_settings = "") {
    if (place.stores) {
      await_acknowledgements();
    }
    return readers.emplace_back(system, place.settings + more_settings, std::vector{place.reader});
  }

  seen<int> numbers_read;
  seen<std::string> texts_read;
  quiet_system system;
  outside place;
  configured writer;
  emitter<std::string> out = writer.emitter<std::string>("items", {.capacity = 100'000});
  std::vector<weir::future<>> sent;
  std::list<configured> readers;
};

} // namespace

TEST_CASE("every connector keeps order, keys, headers and traces, and sets a bad payload aside") {
  const std::string name = GENERATE(from_range(connector_names));
  CAPTURE(name);
  trial test{name};
  const std::string awkward = "'); drop table items; -- é\"";
  const std::string parent = "00-0af7651916cd43dd8448eb211c80319c-b7ad6b7169203331-01";
  weir::with_trace(weir::trace_context::parse(parent),
                   [&] { test.send(json_of(0), metadata{awkward, {{"colour", "deep red"}}}); });
  test.send("not json");
  test.send_numbers(1, 10'000);

  const configured& app = test.reader("dead_letter = 'dead'");
  app.consume("items", [&](const message<Item>& got) {
    if (got.payload.number() == 0) {
      test.texts_read.add(got.key());
      test.texts_read.add(std::string{got.header("colour").value_or("")});
      const auto trace = weir::current_trace();
      test.texts_read.add(trace ? trace->traceparent() : "");
    }
    test.numbers_read.add(got.payload.number());
  });
  std::string dead;
  app.consume("dead", [&](const std::string& bytes) { dead = bytes; });
  app.start();
  CHECK(test.numbers_read.first(10'000) == numbers(0, 10'000));
  test.await_acknowledgements();
  CHECK(app["items"].ready());
  CHECK(test.writer["items"].ready());
  test.system.run(app.stop());
  CHECK(dead == "not json");
  CHECK(test.texts_read.all()
        == std::vector<std::string>{test.place.keeps_keys ? awkward : "",
                                    test.place.keeps_headers ? "deep red" : "",
                                    test.place.keeps_headers ? parent : ""});
}

TEST_CASE("every connector gives the next reader all from the message that stopped the last") {
  const std::string name = GENERATE(from_range(connector_names));
  CAPTURE(name);
  trial test{name};
  test.send_numbers(0, 100);
  const configured& first = test.reader("attempts = 1");
  first.consume("items", [](const Item& got) {
    if (got.number() == 40) {
      throw weir::error{errc::stopped, "not today"};
    }
  });
  CHECK_THROWS_WITH(test.system.run(first.run()), ContainsSubstring("not today"));

  const configured& second = test.reader();
  second.consume("items", [&](const Item& got) { test.numbers_read.add(got.number()); });
  second.start();
  const std::vector<int> expected = numbers(test.place.resumes ? 40 : 0, 100);
  std::vector<int> read = test.numbers_read.first(expected.size());
  std::ranges::sort(read);
  CHECK(read == expected);
  test.await_acknowledgements();
}

TEST_CASE("every connector to a server outlasts an outage, and shows it in the channel's health") {
  const std::string name = GENERATE("postgres", "nats", "kafka");
  CAPTURE(name);
  // Kafka's client shows an outage only as a timeout. One without an outage would repeat messages.
  trial test{name, name == "kafka" ? "timeout = '5s'" : ""};
  test.send_numbers(0, 50);
  test.await_acknowledgements();
  test.place.kill();
  test.send_numbers(50, 100);
  eventually("the outage to show", [&] { return !test.writer["items"].ready(); });
  CHECK(test.writer["items"].state == channel_state::restarting);
  CHECK_FALSE(test.sent.front().ready());
  test.place.revive();

  const configured& app = test.reader();
  CHECK(test.writer["items"].ready());
  app.consume("items", [&](const Item& got) { test.numbers_read.add(got.number()); });
  app.start();
  CHECK(test.numbers_read.first(100) == numbers(0, 100));
}

TEST_CASE("every connector refuses a message that its system cannot hold, and writes the rest") {
  const std::string name = GENERATE("file", "postgres", "nats", "kafka");
  CAPTURE(name);
  quiet_system system;
  const outside place = make_outside(name, system);
  const configured app{system, place.settings + "on_failure = 'skip'", {place.writer}};
  app.produce("items", weir::values<std::string>("1", std::string(2'000'000, '\0'), "3"));
  system.run(app.run());
  CHECK(app["items"].skipped == 1);
  CHECK(app["items"].retried == 2);
  CHECK(app["items"].restarts == 0);
}

} // namespace messaging_test
