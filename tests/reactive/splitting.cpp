#include "helpers.hpp"

namespace weir::test {
namespace {

using namespace std::chrono_literals;
using Catch::Matchers::ContainsSubstring;
using int_sink = sink<int, ints>;

int_sink after(const flow<int, int>& first, const int_sink& then = collect()) {
  return first | then;
}

int_sink failing_sink() {
  return after(map([](int each) { return each < 5 ? each : throw std::runtime_error{"sink"}; }));
}

TEST_CASE("broadcast gives every sink every element, though one ends early") {
  explore(10, [](world& actors) {
    const auto [all, hopping, few] =
        actors.run(numbers(0, 3000) | broadcast(collect(), after(hopped()), collect_first(2)));
    CHECK(all == ints_from(0, 3000));
    CHECK(hopping == all);
    CHECK(few == ints{0, 1});
  });
}

TEST_CASE("broadcast goes at the pace of the slowest, and cancels upstream after the last") {
  world actors;
  int pulled = 0;
  const auto [quick, slow] =
      actors.run(endless() | counted(pulled)
                 | broadcast(collect_first(20), after(slowed(1s), collect_first(10))));
  CHECK(quick.size() == 20);
  CHECK(slow.size() == 10);
  CHECK(pulled < 100);
}

TEST_CASE("upstream's failure reaches each sink of a split after its elements") {
  world actors;
  ints quick;
  ints slow;
  CHECK_THROWS_WITH(actors.run(failing_after(40, "upstream")
                               | broadcast(record(quick), after(slowed(1s), record(slow)))),
                    "upstream");
  CHECK(quick == ints_from(0, 40));
  CHECK(slow == quick);
}

TEST_CASE("one sink's failure cancels the whole split") {
  world actors;
  CHECK_THROWS_WITH(actors.run(endless() | broadcast(collect(), failing_sink())), "sink");
  CHECK_THROWS_WITH(actors.run(endless() | balance(collect(), failing_sink())), "sink");
}

TEST_CASE("a split of nothing gives each sink an empty stream") {
  world actors;
  const std::tuple<ints, ints> nothing;
  CHECK(actors.run(numbers(0, 0) | broadcast(collect(), collect())) == nothing);
  CHECK(actors.run(numbers(0, 0) | balance(collect(), collect())) == nothing);
  CHECK_THROWS_WITH(actors.run(failing_after(0, "at once") | balance(collect(), collect())),
                    "at once");
}

TEST_CASE("partition sends each element to the chosen sink, and refuses a choice with no sink") {
  world actors;
  const auto halves = partition([](const auto& each) { return *each / 2; }, count(), count());
  const auto boxed = [](int last) {
    return range(0, last) | map([](int each) { return std::make_unique<int>(each); });
  };
  CHECK(actors.run(boxed(3) | halves) == std::tuple<std::uint64_t, std::uint64_t>{2, 1});
  CHECK_THROWS_WITH(actors.run(boxed(5) | halves), ContainsSubstring("only sinks 0 to 1"));
}

TEST_CASE("balance gives a quick sink more than a slow one") {
  world actors;
  const auto [quick, slow] =
      actors.run(numbers(0, 1000) | balance(after(slowed(1ms)), after(slowed(1s))));
  CHECK(quick.size() + slow.size() == 1000);
  CHECK(slow.size() < 50);
}

TEST_CASE("balance loses nothing to a sink that ends early") {
  explore(10, [](world& actors) {
    for (const int size : {4, 20, 500}) {
      const auto [few, rest] =
          actors.run(numbers(0, size) | balance(take(2) | to_vector(), after(hopped())));
      ints all = rest;
      all.insert(all.end(), few.begin(), few.end());
      CHECK(sorted(all) == ints_from(0, size));
    }
  });
}

TEST_CASE("sinks on other threads get each element of a split exactly once") {
  system actors{{.workers = 4}};
  ints all;
  for (const ints& share : actors.run(numbers(0, 50'000) | balance(4, after(hopped())))) {
    all.insert(all.end(), share.begin(), share.end());
  }
  CHECK(sorted(all) == ints_from(0, 50'000));
}

TEST_CASE("also_to keeps the rules") {
  check_rules<copyable_token>(also_to(for_each([](int each) { tripwire(each); })),
                              {.expected = ints_from(1, 11)});
}

TEST_CASE("the side of also_to has seen all that downstream has, even after a cancel") {
  world actors;
  ints seen;
  const auto tapped = [](int_sink side) { return endless() | also_to(side) | collect_first(40); };
  CHECK(actors.run(tapped(record(seen))) == ints_from(0, 40));
  CHECK(seen.size() >= 40);
  CHECK(actors.run(tapped(collect_first(1))) == ints_from(0, 40));
  CHECK_THROWS_WITH(actors.run(tapped(failing_sink())), "sink");
}

TEST_CASE("also_to ends only when its side has") {
  world actors;
  ints seen;
  CHECK(actors.run(numbers(0, 5) | also_to(after(slowed(1s), record(seen))) | collect()) == seen);
  CHECK(seen.size() == 5);
}

} // namespace
} // namespace weir::test
