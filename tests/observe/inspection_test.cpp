#include "support.hpp"

#include "weir/actors/detail/inspection.hpp"
#include "weir/actors/engine.hpp"
#include "weir/observe/detail/text.hpp"
#include "weir/streams.hpp"
#include "weir/supervision.hpp"
#include "weir/testkit.hpp"

namespace observing {
namespace {

using weir::v1::Report;
using weir::v1::StreamStage;

/// The slow stage of the report's only stream.
std::string bottleneck_in(const Report& report) {
  for (const StreamStage& each : report.streams_size() == 1
                                     ? report.streams(0).stages()
                                     : weir::v1::StreamGraph::default_instance().stages()) {
    if (each.bottleneck()) {
      return each.name().empty() && !each.operators().empty() ? each.operators(0) : each.name();
    }
  }
  return "";
}

weir::any_ref start(observed& system, weir::task<> stream) {
  const auto actor = system.actors.spawn<servant>();
  actor.tell(servant::order{
      [kept = std::make_shared<weir::task<>>(std::move(stream))] { return std::move(*kept); }});
  return actor;
}

int dawdle(int each) {
  std::this_thread::sleep_for(5ms);
  return each;
}

TEST_CASE("the tree has each child's state, restarts and last error, and no message's contents") {
  observed system;
  const weir::supervisor tree{system.actors.root(), weir::one_for_one, {.name = "top"}};
  const auto fragile = tree.subtree({.name = "middle"}, weir::rest_for_one).child<servant>("leaf");
  const auto late = tree.child<servant>({.name = "late", .backoff = {1h, 1h}});
  tree.start().get();
  fragile.tell(std::string{"bad \x1b[2J\xff"});
  late.tell(std::string{"worse"});
  late.tell(std::string{"a secret"});

  const auto own = system
                       .report_with([](const Report& seen) {
                         const auto& rows = seen.nodes(0).tree();
                         return rows.size() == 4 && rows[2].restarts() == 1
                                && rows[3].state() == "waiting" && rows[3].mailbox() == 1
                                && seen.nodes(0).incidents_size() == 3;
                       })
                       .nodes(0);
  CHECK(own.tree(1).strategy() == "rest_for_one");
  CHECK(own.tree(2).path() == "top/middle/leaf");
  CHECK(own.tree(2).depth() == 2);
  CHECK(own.tree(2).type() == "observing::servant");
  CHECK(own.tree(2).last_error() == R"(bad \x1b[2J\xff)");
  CHECK_THAT(own.DebugString(), !ContainsSubstring("a secret"));
}

TEST_CASE("a handler that holds its thread or awaits too long is reported, and then remembered") {
  weir::gate released;
  observed system;
  const auto hog = system.actors.spawn<servant>({.name = "hog"});
  const auto sleeper = system.actors.spawn<servant>({.name = "sleeper"});
  hog.tell(servant::order{[&]() -> weir::task<> {
    released.wait_until(std::chrono::steady_clock::now() + 2min);
    co_return;
  }});
  sleeper.tell(servant::order{[]() -> weir::task<> { co_await weir::sleep(1h); }});
  sleeper.tell(1);
  sleeper.tell(2);

  const auto stuck_in = [](const Report& seen, const std::string& path) {
    const auto& all = seen.nodes(0).stuck();
    const auto found = std::ranges::find(all, path, &weir::v1::StuckHandler::path);
    return found != all.end() ? *found : weir::v1::StuckHandler{};
  };
  // The rankings are of one survey, in whose time the sampler may have had no turn.
  const Report report = system.report_with([&](const Report& seen) {
    const auto& own = seen.nodes(0);
    return stuck_in(seen, "hog").ongoing() && stuck_in(seen, "sleeper").ongoing()
           && std::ranges::count(own.busiest(), "hog", &weir::v1::ActorLoad::path) == 1
           && !own.deepest().empty() && own.deepest(0).path() == "sleeper";
  });
  released.open();
  sleeper.stop();
  CHECK(!stuck_in(report, "hog").awaiting());
  CHECK_THAT(stuck_in(report, "hog").message(), ContainsSubstring("function"));
  CHECK(stuck_in(report, "sleeper").awaiting());
  CHECK(report.nodes(0).deepest(0).mailbox() == 2);
  CHECK(stuck_in(system.report_with(
                     [&](const Report& seen) { return !stuck_in(seen, "hog").ongoing(); }),
                 "hog")
            .seconds()
        > 0);
}

TEST_CASE("the slow stage is marked, whether it computes or waits, fused or beyond a hop") {
  observed system;
  const weir::source<int> numbers = weir::range(0, INT_MAX) | weir::named("line/read");
  const weir::flow<int, int> quick = weir::map([](int each) { return each + 1; });
  const weir::flow<int, int> computes = weir::map(dawdle);
  const weir::flow<int, int> waits = weir::map_async(1, [](int each) -> weir::task<int> {
    co_await weir::sleep(5ms);
    co_return each;
  });
  const std::string slow = GENERATE("first", "second", "third");
  const weir::flow<int, int> slowly = GENERATE(false, true) ? waits : computes;
  const auto stage = [&](const std::string& name) {
    return (name == slow ? slowly : quick) | weir::named(name);
  };
  const auto runner = start(system, numbers | stage("first") | stage("second") | weir::hop()
                                        | stage("third") | weir::ignore());

  const Report report = system.report_with([&](const Report& seen) {
    return bottleneck_in(seen) == slow && seen.streams(0).stages_size() == 6
           && seen.streams(0).stages(5).elements_per_second() > 0;
  });
  runner.stop();
  CHECK(report.streams(0).name() == "line");
  CHECK(report.streams(0).stages(3).kind() == StreamStage::HOP);
  CHECK(report.streams(0).stages(3).capacity() > 0);
  system.report_with([](const Report& seen) { return seen.nodes(0).running_streams() == 0; });
}

TEST_CASE("a stream with no names is cut at its hops, and shows a full buffer") {
  observed system;
  const auto runner = start(system, weir::range(0, INT_MAX) | weir::buffer({.elements = 7})
                                        | weir::hop() | weir::map(dawdle) | weir::ignore());
  const Report report = system.report_with([](const Report& seen) {
    return bottleneck_in(seen) == "map" && seen.streams(0).stages(0).buffered() == 7
           && seen.streams(0).stages(1).buffered() > 0;
  });
  runner.stop();
  const StreamStage& first = report.streams(0).stages(0);
  CHECK(support::strings{first.operators().begin(), first.operators().end()}
        == support::strings{"range", "buffer"});
  CHECK(first.capacity() == 7);
}

TEST_CASE("a slow worker of distribute is marked, and a worker that waits for work is not") {
  observed system;
  const bool slow_worker = GENERATE(false, true);
  const weir::flow<int, int> quick = weir::map([](int each) { return each; });
  const weir::flow<int, int> slow = weir::map(dawdle);
  const weir::workers<int, int> crew;
  crew.add("only", (slow_worker ? slow : quick) | weir::named("work"));
  const auto runner =
      start(system, weir::range(0, INT_MAX) | (slow_worker ? quick : slow) | weir::named("read")
                        | weir::distribute(crew) | weir::ignore());
  const Report report = system.report_with([&](const Report& seen) {
    return bottleneck_in(seen) == (slow_worker ? "work" : "read")
           && seen.streams(0).stages_size() == 4;
  });
  runner.stop();
  CHECK(std::ranges::count(report.streams(0).stages(), true, &StreamStage::bottleneck) == 1);
}

TEST_CASE("a census meets each lasting actor once, a few at a time, while others come and go") {
  weir::test::world world;
  std::set<const weir::detail::endpoint*> lasting;
  std::vector<weir::any_ref> passing;
  const int spacing = GENERATE(3, 1000); // With the second, whole batches go.
  for (int each = 0; each < 3000; ++each) {
    const weir::any_ref actor = world.spawn<servant>();
    each % spacing == 0 ? void(lasting.insert(&actor.endpoint())) : passing.push_back(actor);
  }
  std::size_t met = 0;
  world.run([&](weir::context& root) -> weir::task<> {
    weir::detail::census walk{root};
    for (auto few = walk.next(); !few.empty(); few = walk.next()) {
      CHECK(few.size() <= 256);
      for (const weir::detail::sighting& each : few) {
        if (lasting.contains(&each.actor.endpoint())) {
          ++met;
        } else if (std::ranges::count(passing, each.actor) > 0) {
          each.actor.stop();
        }
      }
      root.spawn<servant>();
      co_await weir::sleep(1ms);
    }
  });
  CHECK(met == lasting.size());
}

TEST_CASE("a system has one observer at a time, and bad options are refused") {
  observed system;
  weir::context& root = system.actors.root();
  CHECK_THROWS_WITH(weir::observer{root}, ContainsSubstring("has an observer already"));
  const std::string url = system.observer.metrics_url();
  system.observer.stop().get();
  CHECK(get(url).status == 0);
  CHECK_THROWS_WITH(system.inspect(), ContainsSubstring("no weir::observer"));
  CHECK_THROWS_WITH((weir::observer{root, {.log_format = "xml"}}), ContainsSubstring("\"xml\""));
  CHECK_THROWS_WITH((weir::observer{root, {.interval = 0s}}), ContainsSubstring("interval"));
  CHECK_THROWS_WITH((weir::observer{root, {.metrics_listen = "9464"}}),
                    ContainsSubstring("HOST:PORT"));
  CHECK_THROWS_WITH((weir::observer{root, {.metrics_listen = system.node.address()}}),
                    ContainsSubstring("cannot listen on"));
  const weir::observer second{root, system.node};
  CHECK(second.metrics_url().empty());
  CHECK(second.dashboard_url().empty());
  CHECK(system.inspect().nodes(0).address() == system.node.address());
}

TEST_CASE("any bytes become printable UTF-8, and good text stays as it is") {
  using weir::detail::printable;
  CHECK(printable("Zürich 東京 🌊") == "Zürich 東京 🌊");
  CHECK(printable("\xc2\x9b\xed\xa0\x80\xc0\xaf\xe6\x9d")
        == R"(\xc2\x9b\xed\xa0\x80\xc0\xaf\xe6\x9d)");
  CHECK(printable("ééé", 3) == "éé…");
}

} // namespace
} // namespace observing
