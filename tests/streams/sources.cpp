#include "common.hpp"

#include <list>
#include <ranges>

TEST_CASE("every source keeps the rules") {
  check_source_rules(weir::range(1, 11), {one_to_ten});
  check_source_rules(weir::range(5, 2), {});
  check_source_rules(weir::range(INT_MAX - 1, INT_MAX), {{INT_MAX - 1}});
  check_source_rules(weir::values(4, 5, 6), {{4, 5, 6}});
  check_source_rules(weir::from(std::list<copyable_token>{1, 2}), {{1, 2}});
  check_source_rules(weir::from(std::optional{7}), {{7}});
  check_source_rules(weir::from(std::optional<int>{}), {});
  check_source_rules(weir::empty<token>(), {});
  check_source_rules(weir::generate([n = 0]() mutable { return token{tripwire(++n)}; })
                         | weir::take(3),
                     {{1, 2, 3}});
  check_source_rules(weir::iterate(1, [](int x) { return tripwire(2 * x); }) | weir::take(4),
                     {{1, 2, 4, 8}});
  check_source_rules(
      weir::unfold(3, [](int& left) { return left > 0 ? std::optional{left--} : std::nullopt; }),
      {{3, 2, 1}});
  check_source_rules(weir::defer([] { return weir::values(token{tripwire(1)}, token{2}); }),
                     {{1, 2}});
  check_source_rules(weir::from_task([] { return after(2, tripwire(9)); }), {{9}});
  check_source_rules(weir::ticks(2ms) | weir::map([](std::size_t n) { return static_cast<int>(n); })
                         | weir::take(3),
                     {{0, 1, 2}});
  check_source_rules(weir::from_generator([last = 5]() -> weir::generator<token> {
                       const token local{0};
                       for (int each = 1; each <= last; ++each) {
                         co_yield tripwire(each % 2 == 0 ? co_await after(1, each) : each);
                       }
                       co_await weir::sleep(1ms);
                     }),
                     {from_to(1, 5)});
}

TEST_CASE("a range is right for every start and length, up to the edges of its type") {
  world actors;
  const auto widened = weir::map([](std::int8_t x) { return int{x}; });
  for (const int first : {-128, -127, -6, -1, 0, 3, 120, 126}) {
    for (const int length : {1, 2, 4, 5, 9, 40, 255}) {
      const int last = std::min(first + length, 127);
      const auto narrow =
          weir::range(static_cast<std::int8_t>(first), static_cast<std::int8_t>(last));
      REQUIRE(collect(actors, narrow | widened) == from_to(first, last - 1));
    }
  }
}

TEST_CASE("a source is a recipe: nothing runs before a sink, and each run is fresh") {
  world actors;
  int runs = 0;
  const weir::source<int> numbers = weir::defer([&] { return weir::values(++runs, 10); })
                                    | weir::map([sum = 0](int x) mutable { return sum += x; });
  auto unstarted = numbers | weir::to_vector();
  CHECK(runs == 0);
  CHECK(collect(actors, numbers) == ints{1, 11});
  CHECK(collect(actors, numbers) == ints{2, 12});
}

TEST_CASE("a failed source throws its exception as its own type") {
  world actors;
  CHECK_THROWS_AS(collect(actors, weir::failed<int>(std::out_of_range{"no"})), std::out_of_range);
}

TEST_CASE("elements that cannot be copied go to the first run, and a second run says so") {
  world actors;
  const weir::source<int> once =
      weir::values(std::make_unique<int>(4)) | weir::map([](auto owned) { return *owned; });
  CHECK(collect(actors, once) == ints{4});
  CHECK(record(once).code() == weir::errc::invalid_argument);
}

TEST_CASE("a generator runs no further than the demand") {
  world actors;
  int reached = 0;
  const auto endless = weir::from_generator([&]() -> weir::generator<int> {
    for (;;) {
      co_yield ++reached;
    }
  });
  CHECK(collect(actors, endless | weir::take(3)) == ints{1, 2, 3});
  CHECK(reached == 3);
}

TEST_CASE("an endless range can be a source") {
  world actors;
  CHECK(collect(actors, weir::from(std::views::iota(3)) | weir::take(2)) == ints{3, 4});
}
