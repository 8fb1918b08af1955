#include "common.hpp"

namespace {

class slow_adder {
public:
  struct total {};
  using protocol = weir::protocol<void(int), int(total)>;

  slow_adder(const int& made, int& most_ahead) : made_{made}, most_ahead_{most_ahead} {}

  weir::task<> on(int x) {
    most_ahead_ = std::max(most_ahead_, made_ - x);
    sum_ += co_await after(1, x);
  }
  [[nodiscard]] int on(total /*question*/) const { return sum_; }

private:
  const int& made_;
  int& most_ahead_;
  int sum_ = 0;
};

const weir::source<token> tokens = weir::range(1, 5) | weir::map([](int x) { return token{x}; });
const weir::source<int> nothing = weir::empty<int>();
const weir::source<int> failing = then_failing(weir::range(1, 3));

} // namespace

TEST_CASE("each sink gives its result, with elements that cannot be copied") {
  world actors;
  CHECK(actors.run(tokens | weir::fold(10, [](int sum, int x) { return sum + x; })) == 20);
  CHECK(actors.run(tokens | weir::fold(10, [](int& sum, token x) { sum += x; })) == 20);
  CHECK(actors.run(tokens | weir::fold(10, [](auto& sum, auto x) { sum += x; })) == 20);
  CHECK(int{actors.run(tokens | weir::reduce([](token a, token b) { return token{a * b}; }))}
        == 24);
  CHECK(actors.run(weir::values(1, 7, 3) | weir::reduce(std::ranges::max)) == 7);
  CHECK(actors.run(tokens | weir::count()) == 4);
  CHECK(digits(actors.run(tokens | weir::to_vector())) == 1234);
  CHECK(int{*actors.run(tokens | weir::first())} == 1);
  CHECK(int{*actors.run(tokens | weir::last())} == 4);
  int sum = 0;
  actors.run(tokens | weir::for_each([&](token x) { sum += x; }));
  CHECK(sum == 10);
}

TEST_CASE("each sink has an answer for an empty source, and passes a failure on") {
  world actors;
  CHECK(actors.run(nothing | weir::count()) == 0);
  CHECK(!actors.run(nothing | weir::first()));
  CHECK(!actors.run(nothing | weir::last()));
  CHECK_THROWS_WITH(actors.run(nothing | weir::reduce(std::plus{})),
                    Catch::Matchers::ContainsSubstring("empty stream"));
  CHECK_THROWS_WITH(actors.run(failing | weir::count()), "boom");
  CHECK_THROWS_WITH(actors.run(failing | weir::last()), "boom");
  CHECK_THROWS_WITH(actors.run(failing | weir::reduce(std::plus{})), "boom");
  const weir::sink<int> ignoring = weir::ignore();
  CHECK_THROWS_WITH(actors.run(failing | ignoring), "boom");
}

TEST_CASE("first asks for one element, and cancel for none") {
  world actors;
  int made = 0;
  bool cancelled = false;
  CHECK(actors.run(counted(made) | weir::first()) == 0);
  actors.run(counted(made)
             | weir::on_terminate([&](const weir::termination& end) { cancelled = end.cancelled; })
             | weir::cancel());
  CHECK(made == 1);
  CHECK(cancelled);
}

TEST_CASE("a consumer that has had enough is not told of a later failure") {
  struct one_only {
    bool operator()(int x) { return got = x, false; }
    [[nodiscard]] int result() const { return got; }
    int got;
  };
  world actors;
  CHECK(actors.run(then_failing(weir::range(4, 5))
                   | weir::consumer_operation([](auto) { return one_only{}; }))
        == 4);
}

TEST_CASE("a stream into an actor waits for room in its mailbox, and fails if it stops") {
  world actors;
  int made = 0;
  int most_ahead = 0;
  const auto adder = actors.spawn<slow_adder>({.mailbox = {.capacity = 4}}, made, most_ahead);
  const weir::sink<int> into_adder = weir::send_to(adder);
  actors.run(counted(made) | weir::take(100) | into_adder);
  CHECK(adder.ask(slow_adder::total{}).get() == 4950);
  CHECK(most_ahead <= 10);
  adder.stop();
  CHECK_THROWS_AS(actors.run(counted(made) | into_adder), weir::error);
}

TEST_CASE("a reader pulls one element at a time, and cancels the stream when it goes") {
  world actors;
  int made = 0;
  bool cancelled = false;
  actors.run([&](weir::context&) -> weir::task<> {
    weir::stream_reader reader{counted(made)
                               | weir::on_terminate([&](const auto&) { cancelled = true; })};
    CHECK(made == 0);
    co_await reader.next();
    const auto second = co_await reader.next();
    CHECK(second == 1);
  });
  CHECK(made == 2);
  CHECK(cancelled);
}

TEST_CASE("a reader gives the elements and then the end, as often as it is asked") {
  world actors;
  weir::stream_reader ending{at_times({1, 2}) | weir::hop()};
  weir::stream_reader broken{failing};
  for (weir::stream_reader<int>* each : {&ending, &broken}) {
    CHECK(actors.run(each->next()) == 1);
    CHECK(actors.run(each->next()) == 2);
  }
  for (int again = 0; again < 2; ++again) {
    CHECK(!actors.run(ending.next()));
    CHECK_THROWS_WITH(actors.run(broken.next()), "boom");
  }
}

TEST_CASE("cancelling a reader's wait loses nothing, and two waits at once are refused") {
  world actors;
  actors.run([](weir::context& ctx) -> weir::task<> {
    weir::stream_reader reader{at_times({10})};
    ctx.launch([&]() -> weir::task<> { co_await reader.next(); }, "wait");
    co_await weir::sleep(1ms);
    bool refused = false;
    try {
      co_await reader.next();
    } catch (const weir::error& cause) {
      refused = cause.code() == weir::errc::invalid_argument;
    }
    CHECK(refused);
    ctx.cancel("wait");
    co_await weir::sleep(20ms);
    const auto element = co_await reader.next();
    CHECK(element == 10);
  });
}
