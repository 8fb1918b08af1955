#include "weir/streams/hot.hpp"

#include "helpers.hpp"
#include "recorder.hpp"

#include <thread>

namespace weir::test {
namespace {

using namespace std::chrono_literals;
using Catch::Matchers::ContainsSubstring;

std::shared_ptr<recorder> subscribed(publisher<int>& feed, std::int64_t demand) {
  auto seen = std::make_shared<recorder>(demand);
  feed.subscribe(seen);
  return seen;
}

TEST_CASE("submit waits for the slowest subscriber, and close waits for submit") {
  world actors;
  submission_publisher<int> feed{actors.root(), {.elements = 2}};
  const auto quick = subscribed(feed, unbounded_demand);
  const auto slow = subscribed(feed, 0);
  CHECK(feed.submit(0).ready());
  CHECK(feed.submit(1).ready());
  const auto third = feed.submit(2);
  feed.close();
  actors.settle();
  CHECK(!third.ready());
  CHECK(quick->elements == ints{0, 1});
  CHECK(quick->ending == "");
  slow->hold->request(3);
  actors.settle();
  CHECK(third.ready());
  for (const auto& each : {quick, slow}) {
    CHECK(each->elements == ints{0, 1, 2});
    CHECK(each->ending == "complete");
  }
  CHECK_THROWS_WITH(feed.submit(3), ContainsSubstring("closed"));
}

TEST_CASE("a submit that is given up is not sent, and a subscriber that leaves makes room") {
  world actors;
  submission_publisher<int> feed{actors.root(), {.elements = 1}};
  const auto quick = subscribed(feed, unbounded_demand);
  const auto slow = subscribed(feed, 0);
  feed.submit(0).get();
  static_cast<void>(feed.submit(1));
  auto last = feed.submit(2);
  slow->hold->cancel();
  result_of(last);
  actors.settle();
  CHECK(quick->elements == ints{0, 2});
  CHECK(feed.subscribers() == 1);
}

TEST_CASE("offer drops only for those who are full, and says how many") {
  world actors;
  const auto options = GENERATE(hot_options{.elements = 2}, hot_options{.bytes = 8});
  submission_publisher<int> feed{actors.root(), options};
  const auto quick = subscribed(feed, unbounded_demand);
  const auto slow = subscribed(feed, 0);
  for (int each = 0; each < 4; ++each) {
    CHECK(feed.offer(each) == (each < 2 ? 0 : 1));
    actors.settle();
  }
  feed.fail({errc::io, "broken"});
  slow->hold->request(9);
  actors.settle();
  CHECK(quick->elements == ints{0, 1, 2, 3});
  CHECK(slow->elements == ints{0, 1});
  CHECK(slow->ending == "broken");
}

TEST_CASE("a late subscriber gets the latest values, even after the end") {
  world actors;
  submission_publisher<int> feed{actors.root(), {.replay = 2}};
  for (int each = 0; each < 5; ++each) {
    feed.submit(each).get();
  }
  const auto late = subscribed(feed, unbounded_demand);
  feed.submit(5).get();
  feed.close();
  actors.settle();
  CHECK(late->elements == ints{3, 4, 5});
  CHECK(actors.run(feed.source() | collect()) == ints{4, 5});
}

TEST_CASE("subscribers get their elements and an error when what feeds them goes") {
  world actors;
  std::optional<submission_publisher<int>> feed{std::in_place, actors.root()};
  const auto seen = subscribed(*feed, 5);
  feed->submit(1).get();
  feed.reset();
  actors.settle();
  CHECK(seen->elements == ints{1});
  CHECK_THAT(seen->ending, ContainsSubstring("has gone"));

  const broadcast_hub<int> hub;
  CHECK_THROWS(actors.run(timeout(1s, silent() | hub.sink())));
  CHECK_THROWS_WITH(actors.run(hub.source() | collect()), seen->ending);
}

TEST_CASE("threads that submit at once lose nothing, and all subscribers see one order") {
  system actors{{.workers = 2}};
  submission_publisher<int> feed{actors.root(), {.elements = 16}};
  auto one = in_background(actors, feed.join() | collect());
  auto other = in_background(actors, feed.join() | collect());
  {
    std::vector<std::jthread> threads(4);
    for (int first = 0; auto& thread : threads) {
      thread = std::jthread{[&feed, first] {
        for (const int each : ints_from(first, first + 1000)) {
          feed.submit(each).get();
        }
      }};
      first += 1000;
    }
  }
  feed.close();
  const ints seen = result_of(one);
  CHECK(sorted(seen) == ints_from(0, 4000));
  CHECK(result_of(other) == seen);
}

/// Reads a new hub while `in` feeds it.
template <class Hub>
auto through_hub(auto make_hub) {
  return [make_hub](auto in) {
    return pipeline{[=](run_scope& scope) {
      const Hub hub = make_hub();
      scope.keep(in | hub.sink());
      if constexpr (requires { hub.close(); }) {
        hub.close();
      }
      return hub.source().open(scope);
    }};
  };
}

TEST_CASE("the hubs keep the rules") {
  using copies = broadcast_hub<copyable_token>;
  check_rules<copyable_token>(through_hub<copies>([] { return copies{{.elements = 3}}; }),
                              {.expected = ints_from(1, 11)});
  check_rules<token>(through_hub<merge_hub<token>>([] { return merge_hub<token>{3}; }),
                     {.expected = ints_from(1, 11), .absorbs_errors = true});
}

TEST_CASE("a broadcast hub waits for its subscribers, who come and go") {
  world actors;
  const broadcast_hub<int> hub{{.elements = 4}, 2};
  int pulled = 0;
  auto feeding = in_background(actors, numbers(0, 100) | counted(pulled) | hub.sink());
  auto first = in_background(actors, hub.source() | collect_first(10));
  actors.settle();
  CHECK(pulled == 0);
  CHECK(actors.run(hub.source() | collect_first(3)) == ints{0, 1, 2});
  CHECK(result_of(first) == ints_from(0, 10));
  actors.settle();
  const int paused_at = pulled;
  CHECK(paused_at <= 20);
  CHECK(actors.run(hub.source() | collect()).size() >= static_cast<std::size_t>(100 - paused_at));
  result_of(feeding);
  CHECK_THROWS_WITH(actors.run(endless() | hub.sink()), ContainsSubstring("takes one stream"));
}

TEST_CASE("a merge hub goes on after one producer fails, and ends after it is closed") {
  world actors;
  const merge_hub<int> hub;
  auto merged = in_background(actors, hub.source() | collect());
  CHECK_THROWS_WITH(actors.run(failing_after(2, "broken") | hub.sink()), "broken");
  auto late = in_background(actors, numbers(2, 5) | slowed(1s) | hub.sink());
  actors.settle();
  hub.close();
  CHECK_THROWS_WITH(actors.run(endless() | hub.sink()), ContainsSubstring("closed"));
  CHECK(result_of(merged) == ints_from(0, 5));
  CHECK(late.ready());
}

TEST_CASE("a merge hub's producers take turns, and end with its consumer") {
  world actors;
  const merge_hub<int> hub{4};
  auto flood = in_background(actors, endless() | hub.sink());
  auto trickle = in_background(actors, numbers(-5, 0) | hub.sink());
  actors.settle();
  const ints seen = actors.run(hub.source() | slowed(1ms) | collect_first(30));
  CHECK(std::count_if(seen.begin(), seen.end(), [](int each) { return each < 0; }) == 5);
  actors.settle();
  CHECK(flood.ready());
  CHECK(trickle.ready());
}

TEST_CASE("hubs joined across threads lose nothing") {
  system actors{{.workers = 4}};
  const merge_hub<int> in;
  const broadcast_hub<int> out{{}, 2};
  auto one = in_background(actors, out.source() | collect());
  auto other = in_background(actors, out.source() | collect());
  auto middle = in_background(actors, in.source() | out.sink());
  std::vector<future<>> producers;
  for (int first = 0; first < 40'000; first += 1000) {
    producers.push_back(in_background(actors, numbers(first, first + 1000) | in.sink()));
  }
  actors.run(when_all(std::move(producers)));
  in.close();
  const ints seen = result_of(one);
  CHECK(sorted(seen) == ints_from(0, 40'000));
  CHECK(result_of(other) == seen);
}

} // namespace
} // namespace weir::test
