#include "helpers.hpp"
#include "recorder.hpp"

namespace weir::test {
namespace {

using namespace std::chrono_literals;
using Catch::Matchers::ContainsSubstring;

/// A publisher that the test signals through by hand.
struct puppet final : publisher<int> {
  struct hold final : subscription {
    void request(std::int64_t count) noexcept override { requested += count; }
    void cancel() noexcept override { ++cancels; }

    std::int64_t requested = 0;
    int cancels = 0;
  };

  void subscribe(std::shared_ptr<subscriber<int>> given) override {
    to = std::move(given);
    to->on_subscribe(asked);
  }

  std::shared_ptr<subscriber<int>> to;
  std::shared_ptr<hold> asked = std::make_shared<hold>();
};

std::shared_ptr<recorder> subscribed(world& actors, const source<int>& recipe) {
  auto seen = std::make_shared<recorder>();
  to_publisher(actors.root(), recipe)->subscribe(seen);
  actors.settle();
  return seen;
}

TEST_CASE("a subscriber can request 3 at a time, and no more is pulled") {
  world actors;
  int pulled = 0;
  const auto seen = subscribed(actors, numbers(0, 7) | counted(pulled));
  for (const int due : {0, 3, 6}) {
    CHECK(seen->elements == ints_from(0, due));
    CHECK(pulled == due);
    CHECK(seen->ending == "");
    seen->hold->request(3);
    actors.settle();
  }
  CHECK(seen->elements == ints_from(0, 7));
  CHECK(seen->ending == "complete");
}

TEST_CASE("a subscriber can cancel after 15 of 20, and is then let go") {
  world actors;
  const auto seen = subscribed(actors, numbers(0, 20));
  seen->cancel_after = 15;
  seen->hold->request(20);
  actors.settle();
  CHECK(seen->elements == ints_from(0, 15));
  CHECK(seen->ending == "");
  CHECK(seen.use_count() == 1);
}

TEST_CASE("demand saturates when the maximum is requested twice") {
  world actors;
  const auto seen = subscribed(actors, numbers(0, 10'000));
  seen->hold->request(unbounded_demand);
  seen->hold->request(unbounded_demand);
  actors.settle();
  CHECK(seen->elements == ints_from(0, 10'000));
  CHECK(seen->ending == "complete");
}

TEST_CASE("a request for less than 1 fails the stream") {
  world actors;
  const auto seen = subscribed(actors, endless());
  seen->hold->request(GENERATE(0, -1));
  actors.settle();
  CHECK_THAT(seen->ending, ContainsSubstring("at least 1"));
}

TEST_CASE("an end or a failure needs no demand") {
  world actors;
  CHECK(subscribed(actors, numbers(0, 0))->ending == "complete");
  CHECK(subscribed(actors, failing_after(0, "broken"))->ending == "broken");
}

TEST_CASE("a subscriber gets one error if the publisher's actor stops, before or after it joins") {
  world actors;
  const auto numbered = to_publisher(actors.root(), endless());
  const auto early = std::make_shared<recorder>();
  const auto late = std::make_shared<recorder>();
  numbered->subscribe(early);
  actors.shutdown();
  numbered->subscribe(late);
  CHECK(early->ending == late->ending);
  CHECK(late->ending == detail::publisher_stopped().what());
  CHECK(late->hold);
}

TEST_CASE("a subscriber that throws is cancelled, and its exception is not lost") {
  world actors;
  const auto seen = std::make_shared<recorder>(unbounded_demand);
  seen->throw_after = 2;
  CHECK_THROWS_WITH(actors.run(endless() | from_subscriber(seen)), "subscriber");
  CHECK(seen->elements == ints{0, 1});
  CHECK(seen->ending == "");
}

TEST_CASE("a subscriber as a sink hears of a failure, and so does whoever awaits it") {
  world actors;
  const auto seen = std::make_shared<recorder>(5);
  CHECK_THROWS_WITH(actors.run(failing_after(2, "broken") | from_subscriber(seen)), "broken");
  CHECK(seen->elements == ints{0, 1});
  CHECK(seen->ending == "broken");
}

TEST_CASE("null is refused") {
  world actors;
  CHECK_THROWS_WITH(to_publisher(actors.root(), endless())->subscribe(nullptr),
                    "a subscriber must not be null");
  CHECK_THROWS_WITH(from_publisher(std::shared_ptr<puppet>{}), "a publisher must not be null");
}

TEST_CASE("a source keeps the rules through a publisher and back") {
  check_rules<token>(
      [](auto in) {
        return defer([in] { return from_publisher(to_publisher(this_actor(), in)); });
      },
      {.expected = ints_from(1, 11)});
}

TEST_CASE("a flow keeps the rules through a processor and back") {
  const auto tripled = map([](token each) { return 3 * tripwire(each); });
  check_rules<token>(from_processor([=] { return to_processor<token>(this_actor(), tripled); }),
                     {.expected = {3, 6, 9}, .input = {1, 2, 3}});
}

TEST_CASE("a processor refuses a second subscriber") {
  world actors;
  const auto middle = to_processor<int>(actors.root(), hopped());
  const auto second = std::make_shared<recorder>();
  middle->subscribe(std::make_shared<recorder>());
  middle->subscribe(second);
  CHECK_THAT(second->ending, ContainsSubstring("one subscriber"));
}

TEST_CASE("a sink as a subscriber gives its result, and cancels once when it has had enough") {
  world actors;
  auto [input, outcome] = to_subscriber<int>(actors.root(), collect_first(1));
  puppet upstream;
  upstream.subscribe(input);
  actors.settle();
  input->on_next(7);
  CHECK(result_of(outcome) == ints{7});
  CHECK(upstream.asked->cancels == 1);
}

TEST_CASE("a publisher that breaks the rules fails the stream") {
  world actors;
  const auto upstream = std::make_shared<puppet>();
  auto outcome = in_background(actors, from_publisher(upstream) | collect());
  actors.settle();
  SECTION("by sending too much") {
    for (int each = 0; each <= upstream->asked->requested; ++each) {
      upstream->to->on_next(each);
    }
    CHECK_THROWS_WITH(result_of(outcome), ContainsSubstring("more elements than"));
    CHECK(upstream->asked->cancels == 1);
  }
  SECTION("by dropping its subscriber") {
    upstream->to = nullptr;
    CHECK_THROWS_WITH(result_of(outcome), ContainsSubstring("was dropped"));
  }
}

TEST_CASE("large elements are not requested far ahead") {
  world actors;
  int pulled = 0;
  const auto large = to_publisher(actors.root(), endless() | counted(pulled) | map([](int) {
                                                   return std::string(1 << 20, 'x');
                                                 }));
  actors.run(from_publisher(large) | take(5) | ignore());
  CHECK(pulled <= 7);
}

TEST_CASE("elements cross a publisher on other threads in order") {
  system actors{{.workers = 4}};
  CHECK(actors.run(from_publisher(to_publisher(actors.root(), numbers(0, 100'000))) | collect())
        == ints_from(0, 100'000));
}

} // namespace
} // namespace weir::test
