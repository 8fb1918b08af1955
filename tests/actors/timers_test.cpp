#include "cast.hpp"

#include "weir/actors/detail/supervised.hpp"

namespace cast {

TEST_CASE_METHOD(stage, "timers fire at their moments, ties in the order they were set") {
  within(spawn(), [&](context& ctx) {
    ctx.after(2s, say("c"));
    ctx.after(1s, say("a"));
    ctx.after(1s, say("b"));
    ctx.after(weir::forever, say("never"));
  });
  CHECK(heard(1s - 1ns).empty());
  CHECK(heard(1ns) == "a b");
  CHECK(heard(24h) == "c");
}

TEST_CASE_METHOD(stage, "a periodic timer keeps its phase, and skips the ticks it missed") {
  const auto actor = spawn();
  within(actor, [&](context& ctx) { ctx.every(1s, say("tick")); });
  CHECK(heard(2s) == "tick tick");
  occupy(actor, 5500ms);
  CHECK(heard(5500ms) == "tick");
  CHECK(heard(500ms) == "tick");
}

TEST_CASE_METHOD(stage, "a queued tick is not delivered once its timer is cancelled or replaced") {
  const bool replace = GENERATE(false, true);
  within(spawn(), [&](context& ctx) -> task<> {
    ctx.every(1s, say("old"), "key");
    co_await weir::sleep(2s);
    replace ? ctx.after(1s, say("new"), "key") : ctx.cancel("key");
  });
  CHECK(heard(1min) == (replace ? "new" : ""));
}

TEST_CASE_METHOD(stage, "a tick queued before a restart never reaches the new instance") {
  const auto make = [&](context& ctx) -> void* { return new puppet{ctx, &log}; };
  const puppet_ref actor{weir::detail::make_dormant(
      world.root(), {},
      {&weir::detail::type_of<puppet>, make, [](const weir::error&) { return false; }})};
  weir::detail::incarnate(actor.endpoint(), {}, {});
  within(actor, [&](context& ctx) { ctx.after(1s, say("tick")); });
  occupy(actor, 1h);
  actor.tell(note{"backlog"});
  world.advance(2s);

  weir::test::inject_crash(actor);
  world.settle();
  weir::detail::incarnate(actor.endpoint(), {}, {});
  CHECK(heard(1min) == "backlog");
}

TEST_CASE_METHOD(stage, "a timer may cancel itself") {
  within(spawn(), [&](context& ctx) {
    ctx.every(
        1s,
        [&, word = std::string(40, 'x')] {
          ctx.cancel("key");
          log.add(word.substr(0, 1));
        },
        "key");
  });
  CHECK(heard(1min) == "x");
}

TEST_CASE_METHOD(stage, "a tick is a handler: it holds back messages, and its throw is a crash") {
  const auto actor = spawn("clock");
  within(actor, [](context& ctx) {
    ctx.after(1s, []() -> task<> {
      co_await weir::sleep(1s);
      throw std::runtime_error{"sprung"};
    });
  });
  world.advance(1s);
  actor.tell(note{"held"});
  CHECK(heard(1s).empty());
  CHECK(events().at(0) == "clock crashed: sprung; stopped");
}

TEST_CASE_METHOD(stage, "the idle timeout counts from the last message, until it is turned off") {
  const auto actor = spawn();
  within(actor, [&](context& ctx) { ctx.when_idle(10s, say("idle")); });
  world.advance(9s);
  actor.tell(echo{});
  CHECK(heard(9s).empty());
  CHECK(heard(11s) == "idle idle");
  within(actor, [](context& ctx) { ctx.when_idle(weir::forever); });
  CHECK(heard(1h).empty());
}

TEST_CASE_METHOD(stage, "a timer that would fire without pause is refused") {
  within(spawn(), [&](context& ctx) {
    CHECK(failure_of([&] { ctx.every(0s, say("")); })
          == failure{errc::invalid_argument, "a timer's period must be more than zero"});
    CHECK(failure_of([&] { ctx.when_idle(0s, say("")); })
          == failure{errc::invalid_argument, "an idle timeout must be more than zero"});
  });
}

TEST_CASE_METHOD(stage, "a launched task runs beside the handlers until it is cancelled") {
  const auto actor = spawn();
  within(actor, [&](context& ctx) {
    ctx.launch(
        [&]() -> task<> {
          const on_exit cleanup{[&] { log.add("unwound"); }};
          for (;;) {
            co_await weir::sleep(1s);
            log.add("step");
          }
        },
        "key");
  });
  occupy(actor, 2500ms);
  CHECK(heard(2500ms) == "step step");
  SECTION("by its key") {
    within(actor, [](context& ctx) { ctx.cancel("key"); });
  }
  SECTION("by a stop") {
    actor.stop();
  }
  CHECK(heard(1min) == "unwound");
}

} // namespace cast
