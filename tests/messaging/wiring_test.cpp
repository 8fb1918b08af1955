#include "common.hpp"

#include "weir/testkit.hpp"

namespace messaging_test {
namespace {

using weir::test::world;

// [connector]
struct greeting final : binding {
  weir::setting_map settings() override { return {{"text", &text}}; }

  weir::source<record_batch> incoming(on_ready ready) override {
    require_setting(text, "text");
    return weir::values(text) | weir::map([ready](std::string each) {
             ready();
             return record{std::move(each)};
           })
           | packed();
  }

  weir::sink<record_batch> outgoing(on_ready /*ready*/) override {
    throw weir::error{errc::invalid_argument, "a greeting cannot be written to"};
  }

  std::string text;
};
// [/connector]

std::string faults_of(const app& declared) {
  const auto failure = weir::detail::guarded([&] { declared.start(); });
  REQUIRE(failure);
  CHECK(failure->code() == errc::bad_input);
  return failure->what();
}

} // namespace

TEST_CASE("every fault of the wiring is reported by name, all at once") {
  world sim;
  const configured app{sim,
                       R"([connectors.pigeon]
loft = 1
[channels]
far = {connector = "pigeon", wings = 2}
plain = {connector = "greeting", text = "hi"}
mute = {connector = "greeting", txet = "hi"}
twice = {capacity = 0, format = "xml", on_failure = "dead_letter"}
stray.capacity = 1
)",
                       {make_connector("greeting", greeting{})}};
  app.consume("unfed", [](int) {});
  app.produce("unread", weir::range(0, 1));
  app.produce("mixed", weir::range(0, 1));
  app.consume("mixed", [](const Item&) {});
  app.consume("far", [](const Item&) {});
  app.consume("plain", [](int) {}, {.concurrency = 2});
  app.consume("mute", [](const Item&) {});
  app.process("loop", "loop", [](int n) { return n; });
  for (int each = 0; each < 2; ++each) {
    app.produce("twice", weir::range(0, 1));
    app.consume("twice", [](int) {});
  }
  const std::string faults = faults_of(app);
  const std::vector<std::string> expected{
      R"(channel "unfed": nothing writes to it)",
      R"(channel "unread": nothing reads it)",
      R"(channel "mixed" carries int, but is also used for test::Item)",
      R"(channel "far": there is no connector "pigeon"; this program has memory, greeting)",
      "[connectors.pigeon]: there is no connector",
      R"(channel "plain": int is neither a Protobuf message nor std::string)",
      R"(a handler of channel "plain" must be a coroutine)",
      "weir.toml:6: there is no setting channels.mute.txet; did you mean channels.mute.text?",
      R"(channel "mute": the setting text is needed)",
      R"(channel "loop": it feeds itself)",
      "2 handlers read it; set broadcast = true",
      "2 handlers write to it; set merge = true",
      "channels.twice.capacity must be a whole number above 0",
      R"(channel "twice": format must be)",
      "and the setting dead_letter go together",
      "there is no setting channels.stray.capacity"};
  for (const std::string& each : expected) {
    CHECK_THAT(faults, ContainsSubstring(each));
  }
  CHECK(std::ranges::count(faults, '\n') + 1 == std::ssize(expected));
}

TEST_CASE("a channel's settings go over its connector's, and the environment over the file") {
  std::map<std::string, std::string> seen;
  world sim;
  const configured app{sim,
                       R"(connectors.greeting.text = "shared"
[channels]
a.connector = "greeting"
a-b = {connector = "greeting", text = "from the file"}
c = {connector = "greeting", text = "its own"}
)",
                       {make_connector("greeting", greeting{})}};
  for (const std::string name : {"a", "a-b", "c"}) {
    app.consume(name, [&seen, name](const std::string& text) { seen[name] = text; });
  }
  ::setenv("WEIR_CHANNELS_A_B_TEXT", "from outside", 1);
  CHECK_NOTHROW(app.start());
  ::unsetenv("WEIR_CHANNELS_A_B_TEXT");
  sim.run(app.finished());
  CHECK(seen == decltype(seen){{"a", "shared"}, {"a-b", "from outside"}, {"c", "its own"}});
}

TEST_CASE("a file that does not parse is not quoted, since it may hold a password") {
  world sim;
  const std::string faults = faults_of(configured{sim, "[connectors.nats]\npassword = trustno1"});
  CHECK_THAT(faults, ContainsSubstring("weir.toml:2") && !ContainsSubstring("trus"));
}

} // namespace messaging_test
