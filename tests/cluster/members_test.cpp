#include "stage.hpp"

namespace cast {
namespace {

strings addresses_of(const weir::cluster& seen_from) {
  strings found;
  for (const weir::member& each : seen_from.members()) {
    found.push_back(each.address);
  }
  return found;
}

weir::task<> note_events(weir::cluster seen_from, strings& into) {
  return seen_from.member_events() | weir::for_each([&into](const weir::member_event& each) {
           constexpr std::array names{"joined ", "leaving ", "left ", "lost "};
           into.push_back(names.at(static_cast<std::size_t>(each.change)) + each.member.address);
         });
}

} // namespace

TEST_CASE("members start in any order, and have their roles") {
  on_stage([](stage& s) {
    s.start("b");
    s.world.advance(25s);
    REQUIRE(!s["b"].cluster.ready());
    s.form({"seed", "a"});
    s.world.advance(1s);
    for (const auto& [name, each] : s.members) {
      REQUIRE(each.cluster.ready());
      REQUIRE(each.cluster.members()
              == std::vector<weir::member>{
                  {"a:7400", {"worker"}}, {"b:7400", {"worker"}}, {"seed:7400", {}}});
    }
  });
}

TEST_CASE("joins, leaves and losses are a stream") {
  strings seen;
  on_stage([&](stage& s) {
    seen.clear();
    s.form({"seed"});
    s.world.run([&](weir::context& ctx) {
      ctx.launch([&] { return weir::attempt(note_events(s["seed"].cluster, seen)); });
    });
    s.form({"a", "b", "c"});
    s.terminate("a");
    s.crash("b");
    s.world.advance(6s);
    s.crash("c");
    s.form({"c"});
    REQUIRE(seen
            == strings{"joined seed:7400", "joined a:7400", "joined b:7400", "joined c:7400",
                       "leaving a:7400", "left a:7400", "lost b:7400", "lost c:7400",
                       "joined c:7400"});
    s.world.advance(1min);
    REQUIRE(addresses_of(s["seed"].cluster) == strings{"c:7400", "seed:7400"});
  });
}

TEST_CASE("an outage of the registry that is shorter than the lease changes nothing") {
  on_stage(
      [](stage& s) {
        s.form({"seed", "a", "b"});
        const Tally before = s["b"].boss.ask(Query{}).get();
        s.world.advance(s.world.seed() * 50ms);
        s.world.seed() % 2 == 0 ? s.isolate("seed") : s.pause("seed");
        s.world.advance(2990ms);
        REQUIRE(s["b"].boss.ask(Query{}).get().token() == before.token());
        s.net.heal();
        s.resume("seed");
        s.world.advance(20s);
        REQUIRE(s["b"].boss.ask(Query{}).get().token() == before.token());
        REQUIRE(s.book.accounts[""].starts == 1);
      },
      32);
}

TEST_CASE("when the seed is lost owners step down, and when it is back their tokens are higher") {
  on_stage(
      [](stage& s) {
        s.form({"seed", "a", "b"});
        s["b"].boss.ask(add("b", 1)).get();
        const Tally before = s["b"].boss.ask(Query{}).get();
        s.crash("seed");
        if (s.world.seed() % 2 == 0) {
          s.world.advance(1min);
          REQUIRE(s.book.accounts[""].live.empty());
        }
        s.form({"seed"});
        s.world.advance(2s);
        const Tally after = s["b"].boss.ask(Query{}).get();
        REQUIRE(after.token() > before.token());
        REQUIRE(after.count() == 1);
        REQUIRE(addresses_of(s["a"].cluster) == strings{"a:7400", "b:7400", "seed:7400"});
      },
      8);
}

TEST_CASE("a member whose seed has stopped says so") {
  on_stage([](stage& s) {
    s.form({"seed", "a"});
    s.terminate("seed");
    s.world.advance(5s);
    REQUIRE_THROWS_WITH(s.world.run(s["a"].cluster.joined(1s)),
                        ContainsSubstring("the seed seed:7400 has gone"));
  });
}

TEST_CASE("a member that cannot join says why") {
  on_stage(
      [](stage& s) {
        const auto why = [&s](const std::string& name, const weir::cluster_options& options) {
          const weir::test::host host = s.net.start(name);
          const weir::cluster outsider{host.ctx, host.node, options};
          return std::string{s.world.run(weir::attempt(outsider.joined())).error().what()};
        };
        s.form({"seed", "a"});
        REQUIRE_THAT(why("b", {.registry = "nowhere:7400"}), ContainsSubstring("nowhere:7400"));
        REQUIRE_THAT(why("c", {.registry = "a:7400"}), ContainsSubstring("weir.registry"));
        REQUIRE_THAT(why("d", {.registry = "seed:7400", .name = "other"}),
                     ContainsSubstring("the seed's cluster is \"weir\""));
        REQUIRE_THAT(why("e", {.registry = "seed:7400", .lease = 4s}),
                     ContainsSubstring("which is 3s"));
        REQUIRE_THROWS_WITH(why("f", {.registry = "seed"}), ContainsSubstring("HOST:PORT"));
        REQUIRE_THROWS_WITH(why("g", {.lease = 0s}), ContainsSubstring("lease"));
      },
      1);
}

} // namespace cast
