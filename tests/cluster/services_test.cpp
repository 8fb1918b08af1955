#include "stage.hpp"

#include <ranges>

namespace cast {
namespace {

using asker = weir::ref<weir::protocol<Tally(Query)>>;
const weir::service<asker> oracle{"oracle"};
const weir::service<weir::source<Add>> feed{"feed"};
const weir::service<weir::flow<Add, Add>> stamp{"stamp"};
const weir::service<weir::sink<Add, Tally>> drain{"drain"};

struct answerer {
  using protocol = asker::protocol;
  [[maybe_unused]] static constexpr std::uint32_t concurrency = 100;

  [[nodiscard]] weir::task<Tally> on(Query asked) const {
    co_await weir::sleep(std::chrono::milliseconds{asked.milliseconds()});
    Tally tally;
    tally.set_host(host);
    co_return tally;
  }

  std::string host;
};

asker provide_all(const member& at) {
  const std::string name = at.host.name;
  const asker actor = at.host.ctx.spawn<answerer>(answerer{name});
  at.cluster.provide(oracle, actor).get();
  at.cluster.provide(feed, numbers(name, 3)).get();
  at.cluster
      .provide(stamp, weir::map_async(1,
                                      [name](Add each) -> weir::task<Add> {
                                        co_await weir::sleep(10ms);
                                        co_return add(name, each.number());
                                      }))
      .get();
  at.cluster
      .provide(drain, weir::fold(Tally{},
                                 [](Tally tally, const Add& /*each*/) {
                                   tally.set_count(tally.count() + 1);
                                   return tally;
                                 }))
      .get();
  return actor;
}

void form_with_replicas(stage& s) {
  s.form({"seed", "a", "b"});
  provide_all(s["a"]);
  provide_all(s["b"]);
  s.world.advance(100ms);
}

} // namespace

TEST_CASE("a service's replicas are found and followed as they come, stop and are withdrawn") {
  on_stage([](stage& s) {
    s.form({"seed", "a", "b"});
    const recording<std::size_t> sizes{s, s["seed"].cluster.follow(oracle)
                                              | weir::map([](auto all) { return all.size(); })};
    const asker on_a = provide_all(s["a"]);
    provide_all(s["b"]);
    s.world.advance(100ms);
    const auto found = s["seed"].cluster.find(oracle);
    REQUIRE(found.at(1).address == "b:7400");
    REQUIRE(found.at(1).handle.ask(Query{}).get().host() == "b");
    REQUIRE(s.world.run(s["seed"].cluster.find(feed).at(0).handle | weir::count()) == 3);
    REQUIRE_THROWS_WITH(s["seed"].cluster.find(weir::service<counter_ref>{"oracle"}),
                        ContainsSubstring("does not take counting.Add"));

    on_a.stop();
    s.world.advance(100ms);
    s["b"].cluster.withdraw(oracle).get();
    s["b"].cluster.withdraw(feed).get();
    s["b"].cluster.provide(feed, numbers("b", 1)).get();
    s.world.advance(100ms);
    REQUIRE(sizes->elements == std::vector<std::size_t>{0, 1, 2, 1, 0});
    REQUIRE(s.world.run(s["seed"].cluster.find(feed).at(1).handle | weir::count()) == 1);
  });
}

TEST_CASE("a routed ref takes the replicas in turn, and goes round one that is lost") {
  on_stage([](stage& s) {
    form_with_replicas(s);
    const asker any = s["seed"].cluster.route(oracle);
    const asker repeating = s["seed"].cluster.route(oracle, {.idempotent = true});
    const auto host = [&] { return any.ask(Query{}).get().host(); };
    REQUIRE(std::set{host(), host()} == std::set<std::string>{"a", "b"});

    std::array once{any.try_ask(taking(1s)), any.try_ask(taking(1s))};
    std::array twice{repeating.ask(taking(1s)), repeating.ask(taking(1s))};
    s.world.advance(100ms);
    s.crash("a");
    REQUIRE(result_of(once[0]).has_value() != result_of(once[1]).has_value());
    REQUIRE(result_of(twice[0]).host() + result_of(twice[1]).host() == "bb");
    const weir::duration before = s.world.elapsed();
    REQUIRE(host() + host() + host() == "bbb");
    REQUIRE(s.world.elapsed() - before < 100ms);
  });
}

TEST_CASE("no routed ask is lost to a member that leaves, nor sent to it while it hands over") {
  on_stage(
      [](stage& s) {
        form_with_replicas(s);
        s["a"].boss.tell(taking(1s));
        const asker any = s["seed"].cluster.route(oracle);
        std::vector<weir::try_future<Tally>> answers;
        const auto ask = [&] {
          answers.push_back(any.try_ask(taking(s.world.seed() % 2 == 0 ? 2s : 0s)));
          s.world.advance(50ms);
        };
        std::ranges::for_each(std::views::iota(0, 4), [&](int) { ask(); });
        for (auto left = s["a"].cluster.leave(); !left.ready();) {
          ask();
        }
        s["a"].host.node.stop().get();
        for (std::size_t each = 0; each < answers.size(); ++each) {
          const auto answer = result_of(answers[each]);
          REQUIRE(answer);
          REQUIRE((each < 5 || answer->host() == "b"));
        }
      },
      10);
}

TEST_CASE("a routed ref waits for a first replica, but not for ever") {
  on_stage([](stage& s) {
    s.form({"seed", "a"});
    const asker any = s["seed"].cluster.route(oracle);
    REQUIRE_THAT(failure_of(any.ask(Query{}, 1min)).what(),
                 ContainsSubstring("no replica for 10s"));
    auto early = s["seed"].cluster.route(oracle, {.patience = 1min}).ask(Query{});
    s.world.advance(1s);
    provide_all(s["a"]);
    REQUIRE(result_of(early).host() == "a");
    REQUIRE(any.ask(Query{}).get().host() == "a");
  });
}

TEST_CASE("routed sources, flows and sinks run on a replica that answers") {
  on_stage([](stage& s) {
    form_with_replicas(s);
    const weir::cluster& here = s["seed"].cluster;
    const auto origin = [&] { return s.world.run(here.route(feed) | weir::last())->sender(); };
    REQUIRE(std::set{origin(), origin()} == std::set<std::string>{"a", "b"});
    s.crash("a");
    const weir::duration before = s.world.elapsed();
    REQUIRE(origin() + origin() == "bb");
    REQUIRE(s.world.run(numbers("", 2) | here.route(stamp) | weir::last())->sender() == "b");
    REQUIRE(s.world.run(numbers("", 7) | here.route(drain)).count() == 7);
    REQUIRE(s.world.elapsed() - before < 1500ms);
    s.crash("b");
    REQUIRE_THROWS_WITH(origin(), ContainsSubstring("no replica of \"feed\" answered within 10s"));
  });
}

TEST_CASE("plain refs, streams and known services work through a long outage of the registry") {
  on_stage([](stage& s) {
    form_with_replicas(s);
    s.crash("seed");
    s.world.advance(1min);
    REQUIRE(s["a"].cluster.find(oracle).at(1).handle.ask(Query{}).get().host() == "b");
    REQUIRE(s.world.run(s["a"].cluster.route(feed) | weir::count()) == 3);
    s.form({"seed"});
    s.world.advance(2s);
    REQUIRE(s["seed"].cluster.find(oracle).size() == 2);
  });
}

TEST_CASE("a distributed stream speeds up when a member joins, and loses nothing when one goes") {
  on_stage(
      [](stage& s) {
        s.form({"seed", "a"});
        provide_all(s["a"]);
        const recording<Add> results{s, numbers("", 12'000)
                                            | weir::distribute(s["seed"].cluster.workers(stamp))};
        const auto in_ten_seconds = [&] {
          const std::size_t before = results->elements.size();
          s.world.advance(10s);
          return results->elements.size() - before;
        };
        const std::size_t alone = in_ten_seconds();
        s.form({"b", "c"});
        provide_all(s["b"]);
        provide_all(s["c"]);
        s.world.advance(10s);
        REQUIRE(in_ten_seconds() > alone * 2);
        s.terminate("a");
        s.crash("b");
        s.world.advance(3min);
        REQUIRE(results->end.value().has_value());
        REQUIRE(
            std::ranges::equal(results->elements, std::views::iota(1U, 12'001U), {}, &Add::number));
      },
      2);
}

} // namespace cast
