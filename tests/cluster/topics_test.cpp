#include "stage.hpp"

#include "weir/actors/detail/inspection.hpp"

#include <ranges>

namespace cast {
namespace {

weir::cluster_topic<Add> news_at(stage& s, const std::string& name) {
  return s[name].cluster.topic<Add>("news");
}

auto sent_to(const weir::cluster_topic<Add>& to) {
  return weir::for_each([to](Add each) { return to.send(std::move(each)); });
}

std::size_t actors_on(const member& host) {
  weir::detail::census walk{host.host.ctx};
  std::size_t found = 0;
  while (const std::size_t more = walk.next().size()) {
    found += more;
  }
  return found;
}

} // namespace

TEST_CASE("a topic gives each publisher's messages to every subscriber, in order") {
  on_stage(
      [](stage& s) {
        s.form({"seed", "a", "b"});
        const auto listen = [&s](const std::string& name) {
          return recording<Add>{s, s.world.run(news_at(s, name).subscribe())};
        };
        const std::array heard{listen("a"), listen("a"), listen("b"), listen("seed")};
        s.world.run(numbers("seed", 12'000) | sent_to(news_at(s, "seed")));
        s.world.advance(1s);
        for (const auto& each : heard) {
          REQUIRE(
              std::ranges::equal(each->elements, std::views::iota(1U, 12'001U), {}, &Add::number));
        }
        s.terminate("b");
        s.world.advance(100ms);
        REQUIRE(heard[2]->end.value().error().code() == errc::stopped);
        news_at(s, "a").publish(add("a", 1));
        s.world.advance(100ms);
        REQUIRE(heard[3]->elements.back().sender() == "a");
        REQUIRE(s.world.dead_letters() == 0);
      },
      2);
}

TEST_CASE("a slow subscriber fails or drops as it chose, and holds no one up") {
  on_stage(
      [](stage& s) {
        s.form({"seed", "a"});
        const auto listen = [&s](weir::buffer_overflow policy, weir::duration pace) {
          auto all = news_at(s, "a").subscribe({.elements = 4000, .when_full = policy});
          return recording<Add>{s, s.world.run(std::move(all))
                                       | weir::map_async(1, [pace](Add each) -> weir::task<Add> {
                                           co_await weir::sleep(pace);
                                           co_return each;
                                         })};
        };
        const auto strict = listen(weir::default_topic_buffer.when_full, 1s);
        const auto lossy = listen(weir::buffer_overflow::drop_oldest, 1s);
        const auto quick = listen(weir::default_topic_buffer.when_full, 0s);
        const auto news = news_at(s, "seed");
        for (std::uint64_t number = 1; number <= 10'000; ++number) {
          news.publish(add("seed", number));
          s.world.advance(number % 1000 == 0 ? 100ms : 0ms);
        }
        REQUIRE(quick->elements.size() == 10'000);
        s.world.advance(2h);
        REQUIRE(strict->end.value().error().code() == errc::limit_exceeded);
        REQUIRE(lossy->elements.size() < 10'000);
        REQUIRE(lossy->elements.back().number() == 10'000);
      },
      1);
}

TEST_CASE("a subscriber that chose to wait holds up those who send, until it goes") {
  on_stage(
      [](stage& s) {
        s.form({"seed", "a"});
        std::optional heard{s.world.run(news_at(s, "a").subscribe({.elements = 10}))};
        const recording<Add> sent{
            s, numbers("seed", 60'000)
                   | weir::map_async(1, [to = news_at(s, "seed")](Add each) -> weir::task<Add> {
                       co_await to.send(each);
                       co_return each;
                     })};
        s.world.advance(10s);
        REQUIRE(!sent->end);
        REQUIRE(s.world.run(*heard | weir::take(100) | weir::last())->number() == 100);
        s.world.advance(10s);
        REQUIRE(sent->end.value().has_value());
        REQUIRE(s.world.dead_letters() == 0);
      },
      1);
}

TEST_CASE("what any member publishes once a subscription is made reaches it") {
  on_stage([](stage& s) {
    s.form({"seed", "a", "b"});
    s.net.set_delay(100us, 50ms);
    for (std::uint64_t round = 0; round < 20; ++round) {
      if (round == 10) {
        s.crash("b");
        s.form({"b"});
      }
      const std::string name = std::to_string(round);
      const auto heard = s.world.run(s["seed"].cluster.topic<Add>(name).subscribe());
      for (const auto& [sender, each] : s.members) {
        each.cluster.topic<Add>(name).publish(add(sender, round));
      }
      s.world.advance(200ms);
      const recording<Add> late{s, heard};
      s.world.settle();
      REQUIRE(late->elements.size() == 3);
    }
  });
}

TEST_CASE("a subscription waits for a member that is slow, but not long for one that is lost") {
  on_stage([](stage& s) {
    s.form({"seed", "a", "b"});
    s.pause("b");
    const recording<int> made{s, weir::from_task([to = news_at(s, "a")]() -> weir::task<int> {
                                static_cast<void>(co_await to.subscribe());
                                co_return 1;
                              })};
    s.world.advance(1s);
    REQUIRE(made->elements.empty());
    s.world.seed() % 2 == 0 ? s.resume("b") : s.isolate("b");
    s.world.advance(s.world.seed() % 2 == 0 ? 100ms : 4100ms);
    REQUIRE(made->elements.size() == 1);
    s.resume("b");
  });
}

TEST_CASE("subscribers that end, and members that leave, make no dead letters") {
  on_stage([](stage& s) {
    s.form({"seed", "a", "b"});
    s.world.run([to = news_at(s, "b")](weir::context& ctx) {
      ctx.every(200us, [to] { to.publish(add("b", 1)); }, "publish");
    });
    for (const char* name : {"a", "b", "seed", "a"}) {
      const auto heard = s.world.run(news_at(s, name).subscribe());
      REQUIRE(s.world.run(heard | weir::take(3) | weir::count()) == 3);
    }
    const recording<Add> last{s, s.world.run(news_at(s, "a").subscribe())};
    s.world.advance(10ms);
    s.terminate("a");
    s.world.advance(100ms);
    REQUIRE(!last->elements.empty());
    REQUIRE(s.world.dead_letters() == 0);
  });
}

TEST_CASE("topics that come and go leave no actor behind") {
  on_stage(
      [](stage& s) {
        s.form({"seed", "a", "b"});
        std::uint64_t used = 0;
        const auto actors_after = [&](int topics) {
          for (; topics > 0; --topics) {
            const std::string name = std::to_string(++used);
            const auto heard = s.world.run(s["a"].cluster.topic<Add>(name).subscribe());
            s["b"].cluster.topic<Add>(name).publish(add("b", used));
            REQUIRE(s.world.run(heard | weir::take(1) | weir::last())->number() == used);
          }
          s.world.advance(10s);
          return actors_on(s["a"]) + actors_on(s["b"]);
        };
        const std::size_t before = actors_after(1);
        REQUIRE(before > 0);
        REQUIRE(actors_after(50) == before);
      },
      1);
}

TEST_CASE("a name that is not UTF-8 is refused by the call that is given it") {
  on_stage(
      [](stage& s) {
        s.form({"seed"});
        const weir::cluster& here = s["seed"].cluster;
        const weir::test::host other = s.net.start("other");
        REQUIRE_THROWS_WITH(here.topic<Add>("caf\xe9"),
                            ContainsSubstring(R"("caf\xe9" cannot be)"));
        for (const std::string bad :
             {"caf\xe9", "\xc0\x80", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\x80"}) {
          const auto refused = ContainsSubstring("it is not UTF-8");
          REQUIRE_THROWS_WITH(here.topic<Add>(bad), refused);
          REQUIRE_THROWS_WITH(here.provide(weir::service<weir::source<Add>>{bad}, numbers("", 1)),
                              refused);
          REQUIRE_THROWS_WITH(here.route(weir::service<counter_ref>{bad}), refused);
          REQUIRE_THROWS_WITH(here.shard<counter>({.name = bad}, &s.book, s["seed"].host.name),
                              refused);
          REQUIRE_THROWS_WITH(
              here.shard<counter>({.name = "x", .role = bad}, &s.book, s["seed"].host.name),
              refused);
          REQUIRE_THROWS_WITH(weir::cluster(other.ctx, other.node, {.roles = {bad}}), refused);
          REQUIRE_THROWS_WITH(weir::cluster(other.ctx, other.node, {.name = bad}), refused);
        }
        const auto good = here.topic<Add>("caf\u00e9 \u20ac \U0001f600");
        const auto heard = s.world.run(good.subscribe());
        good.publish(add("seed", 7));
        REQUIRE(s.world.run(heard | weir::take(1) | weir::last())->number() == 7);
      },
      1);
}

} // namespace cast
