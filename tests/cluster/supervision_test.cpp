#include "stage.hpp"

namespace cast {
namespace {

/// Sends an entity a message, one that makes it throw, and another.
void poison_between_two(stage& s) {
  const counter_ref entity = s["seed"].counters.ref("x");
  Query poison;
  poison.set_fail(true);
  entity.tell(add("seed", 1));
  auto poisoned = entity.ask(poison);
  entity.tell(add("seed", 2));
  REQUIRE(failure_of(poisoned).code() == errc::crashed);
}

/// Cannot start on the host "a".
struct choosy {
  using protocol = weir::protocol<Tally(Query)>;

  explicit choosy(const std::string& host) {
    if (host == "a") {
      throw std::runtime_error{"the disk is full"};
    }
    tally.set_host(host);
  }

  [[nodiscard]] Tally on(const Query& /*asked*/) const { return tally; }

  Tally tally;
};

} // namespace

TEST_CASE("an entity that crashes loses that message and its state, and keeps its backlog") {
  on_stage([](stage& s) {
    s.form({"seed", "a"});
    weir::test::probe<weir::event> events{s.world};
    s.world.root().events().subscribe(events.ref());
    poison_between_two(s);
    REQUIRE(s.query("x").count() == 1);
    const auto seen = events.collect(1s);
    REQUIRE(seen.size() == 2);
    REQUIRE(std::get<weir::crash>(seen[0]).path == "counter/x");
    REQUIRE(std::get<weir::restart>(seen[1]).count == 1);
  });
}

TEST_CASE("a start that fails is tried again, and one that keeps failing turns its messages back") {
  on_stage([](stage& s) {
    s.form({"seed", "a"});
    s.book.failing_starts = 4;
    REQUIRE(s.query("x").host() == "a");
    s.book.failing_starts = 5;
    REQUIRE(failure_of(s["seed"].counters.ref("y").ask(Query{})).code() == errc::stopped);
    REQUIRE(s.query("y").host() == "a");

    s.book.failing_starts = 9;
    s["seed"].boss.stop();
    s.world.advance(1min);
    REQUIRE(s.book.failing_starts == 0);
    REQUIRE(s.book.accounts[""].live.size() == 1);
  });
}

TEST_CASE("the first rule that matches an entity's failure can resume it or stop it") {
  for (const auto action : {weir::directive::resume, weir::directive::stop}) {
    on_stage([action](stage& s) {
      s.placement.on_error = {weir::on<std::logic_error>(weir::directive::escalate),
                              weir::on<std::runtime_error>(action)};
      s.form({"seed", "a"});
      poison_between_two(s);
      s.world.advance(1s);
      const bool resumed = action == weir::directive::resume;
      REQUIRE(s.query("x").count() == (resumed ? 2 : 0));
      REQUIRE(s.book.accounts["x"].starts == (resumed ? 1 : 2));
      REQUIRE(s.world.dead_letters() == (resumed ? 0 : 1));
    });
  }
}

TEST_CASE("a rule to escalate has the member hand over the rest, and then crashes its owner") {
  on_stage([](stage& s) {
    s.placement.on_error = {weir::on<std::runtime_error>(weir::directive::escalate)};
    s.form({"seed", "a"});
    s["seed"].boss.ask(add("seed", 1)).get();
    poison_between_two(s);
    auto crashed = s["a"].host.process.stopped();
    s.world.advance(5s);
    REQUIRE(crashed.ready());
    REQUIRE_THAT(result_of(crashed).cause().what(),
                 ContainsSubstring("counter/x failed: asked to fail"));
    REQUIRE(s.book.accounts[""].saved == 1);
    REQUIRE(s["seed"].cluster.members().size() == 1);
  });
}

TEST_CASE("a singleton that cannot start moves to another member, with its messages") {
  on_stage([](stage& s) {
    s.form({"seed", "a", "b"});
    const auto declare = [&s](const std::string& name) {
      return s[name].cluster.singleton<choosy>({.name = "choosy", .role = "worker"}, name);
    };
    declare("a");
    auto waiting = declare("seed").ask(Query{}, 1min);
    s.world.advance(s.world.seed() % 2 == 0 ? 100ms : 20s);
    declare("b");
    REQUIRE(result_of(waiting).host() == "b");
  });
}

} // namespace cast
