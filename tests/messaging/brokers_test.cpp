#include "outside.hpp"

#include "weir/connectors/file.hpp"
#include "weir/connectors/kafka.hpp"
#include "weir/connectors/nats.hpp"
#include "weir/connectors/node.hpp"

namespace messaging_test {
namespace {

task<std::string> first_of(weir::source<record> records) {
  auto got = co_await (std::move(records) | weir::first());
  got->ack();
  co_return got->payload;
}

} // namespace

TEST_CASE("a channel that is both written and read goes through its broker") {
  seen<int> read;
  quiet_system system;
  const outside place = make_outside("nats", system);
  const configured app{system, place.settings, {place.writer}};
  app.produce("items", weir::range(0, 10) | weir::map(item));
  app.consume("items", [&](const Item& got) { read.add(got.number()); });
  app.start();
  CHECK(read.first(10) == numbers(0, 10));
  system.run(app.stop());
  CHECK(app["items"].received == 20);
}

TEST_CASE("NATS keeps what a stalled reader has not asked for, and does not resend what it has") {
  const support::nats_server server;
  const nats_options options{
      .url = server.address(), .subject = "s", .group = "g", .ack_wait = 3s, .batch = 10};
  seen<int> others;
  quiet_system system;
  system.run(numbered_records(100) | nats_sink(options));

  const auto past_ack_wait_and_read = [&]() -> task<> {
    const weir::time_point give_up = weir::now() + 1min;
    co_await weir::sleep(3500ms);
    while (others.all().size() < 80 && weir::now() < give_up) {
      co_await weir::sleep(10ms);
    }
  };
  const auto stall = [&](record held) -> task<> {
    held.ack();
    co_await weir::when_any(nats_source(options) | weir::for_each([&](record got) {
                              others.add(std::stoi(got.payload));
                              got.ack();
                            }),
                            past_ack_wait_and_read());
  };
  system.run(nats_source(options) | weir::take(1) | weir::for_each(stall));
  const std::vector<int> read = others.all();
  CHECK(read.size() >= 80);
  CHECK(std::set(read.begin(), read.end()).size() == read.size());
}

TEST_CASE("a NATS password is used, and no error repeats it") {
  const support::nats_server server{{"--user", "weir", "--pass", "sesame"}};
  quiet_system system;
  const auto write = [&](nats_options options) {
    options.subject = "s";
    system.run(numbered_records(1) | nats_sink(options));
  };
  write({.url = server.address(), .user = "weir", .password = "sesame"});
  CHECK_THROWS_WITH(write({.url = "nats://weir:hunter2@" + server.address()}),
                    ContainsSubstring("Auth") && !ContainsSubstring("hunter2"));
  CHECK_THROWS_WITH(write({.url = "nats://weir:hunter2@127.0.0.1:port"}),
                    ContainsSubstring("url") && !ContainsSubstring("hunter2"));
}

TEST_CASE("Kafka's offset is committed only up to the first message without an acknowledgement") {
  const support::kafka_cluster cluster{"t", 1};
  const kafka_options options{
      .brokers = cluster.brokers(), .topic = "t", .group = "g", .properties = quick_kafka};
  {
    quiet_system system;
    system.run(numbered_records(10) | kafka_sink(options));
    auto held = system.run(kafka_source(options) | weir::take(10) | weir::to_vector());
    for (const std::size_t each : {9U, 2U, 0U, 1U, 4U, 5U, 8U}) {
      held.at(each).ack();
    }
    system.shutdown();
  }
  CHECK(quiet_system{}.run(first_of(kafka_source(options))) == "3");
}

TEST_CASE("a Kafka group shares its partitions when a member joins, and nothing is lost") {
  const support::kafka_cluster cluster{"t", 4};
  const kafka_options options{
      .brokers = cluster.brokers(), .topic = "t", .group = "g", .properties = quick_kafka};
  std::array<seen<int>, 2> read;
  quiet_system system;
  const std::array members{configured{system, ""}, configured{system, ""}};
  for (std::size_t each = 0; each < members.size(); ++each) {
    members[each].produce("in", kafka_source(options));
    members[each].consume("in",
                          [&read, each](const std::string& n) { read[each].add(std::stoi(n)); });
  }
  int sent = 0;
  const auto send_more = [&] {
    const auto numbered = [](int n) {
      return record{std::to_string(n), metadata{std::to_string(n)}};
    };
    system.run(weir::range(sent, sent + 20) | weir::map(numbered) | kafka_sink(options));
    sent += 20;
  };
  members[0].start();
  send_more();
  read[0].first(20);
  members[1].start();
  eventually("the second member's share", [&] { return send_more(), !read[1].all().empty(); });
  const auto all_read = [&] {
    std::set<int> all;
    for (const auto& each : read) {
      std::ranges::copy(each.all(), std::inserter(all, all.end()));
    }
    return std::ssize(all) == sent;
  };
  // A member that is late for one rebalance has no partition until the next.
  CHECK_NOTHROW(eventually("both members to read from one batch", [&] {
    const int before = sent;
    send_more();
    eventually("every message", all_read);
    return std::ranges::all_of(
        read, [before](const auto& each) { return std::ranges::max(each.all()) >= before; });
  }));
}

TEST_CASE("a bad Kafka property is named, without its value") {
  const auto with = [](const std::string& property) {
    return kafka_source({.topic = "t", .group = "g", .properties = {property}});
  };
  CHECK_THROWS_WITH(with("acks=hunter2"), "Kafka's property acks has a bad value");
  CHECK_THROWS_WITH(with("enable.auto.offset.store=true"), ContainsSubstring("cannot be changed"));
}

TEST_CASE("a file sink does not let a torn last line spoil the next") {
  const support::scratch_folder folder;
  const line_file file{.path = folder.file("lines", "whole\r\n\ntor")};
  quiet_system system;
  system.run(numbered_records(1) | file_sink(file));
  const auto text = [](record each) { return each.ack(), each.payload; };
  CHECK(system.run(file_source(file) | weir::map(text) | weir::to_vector())
        == std::vector<std::string>{"whole", "tor", "0"});
}

TEST_CASE("a file's position counts blank lines, and stops at the first without an answer") {
  const support::scratch_folder folder;
  const line_file file{.path = folder.file("lines", "a\n\n \nb\nc\n\nd\n"),
                       .position = folder / "position"};
  {
    quiet_system system;
    auto held = system.run(file_source(file) | weir::to_vector());
    for (const std::size_t each : {3U, 1U, 0U}) {
      held.at(each).ack();
    }
    system.shutdown();
  }
  CHECK(quiet_system{}.run(first_of(file_source(file))) == "c");
}

TEST_CASE("a message that is too large for either node fails alone") {
  const bool sender_is_strict = GENERATE(true, false);
  seen<int> read;
  quiet_system system;
  const weir::node strict{system.root(), {.max_message_bytes = 10'000}};
  const weir::node lax{system.root()};
  const weir::node& far = sender_is_strict ? lax : strict;
  const std::string settings = "[channels.items]\nconnector = 'node'\nname = 'items'\npeer = '"
                               + far.address() + "'\non_failure = 'skip'\nbackoff = '1ms'";
  const configured reader{system, settings, {node_connector(far)}};
  const configured writer{system, settings, {node_connector(sender_is_strict ? strict : lax)}};
  reader.consume("items", [&](const std::string& text) { read.add(std::stoi(text)); });
  // The others fit one by one, but not together.
  writer.produce("items", weir::range(0, 21) | weir::map([](int n) {
                            return std::to_string(n) + std::string(n == 7 ? 10'000 : 3000, ' ');
                          }));
  reader.start();
  system.run(writer.run());
  std::vector<int> expected = numbers(0, 21);
  std::erase(expected, 7);
  CHECK(read.all() == expected);
  CHECK(writer["items"].skipped == 1);
  CHECK(writer["items"].retried == 2);
}

TEST_CASE("a plain node_sink fails at a refusal that no receipt would hear") {
  quiet_system system;
  const weir::node far{system.root(), {.max_message_bytes = 10'000}};
  const weir::node near{system.root()};
  const auto sending = [&](std::size_t bytes) {
    system.run([&](weir::context&) -> task<> {
      const auto refuse = [](record got) { got.nack({weir::errc::failed, "not today"}); };
      const auto make = [bytes](int) { return record{std::string(bytes, 'x')}; };
      co_await weir::when_any(node_source(far, "items") | weir::for_each(refuse),
                              weir::range(0, 1) | weir::map(make)
                                  | node_sink(near, far.address(), "items"));
    });
  };
  CHECK_THROWS_WITH(sending(20'000), Catch::Matchers::ContainsSubstring("max_message_bytes"));
  CHECK_THROWS_WITH(sending(1), Catch::Matchers::ContainsSubstring("not today"));
}

} // namespace messaging_test
