#include "helpers.hpp"

namespace weir::test {
namespace {

using namespace std::chrono_literals;

auto tokens(int first, int last) {
  return range(first, last) | map([](int each) { return token{each}; });
}

TEST_CASE("concat keeps the rules at either place") {
  check_rules<token>([](auto in) { return concat(tokens(-1, 1), in, tokens(11, 13)); },
                     {.expected = ints_from(-1, 13), .when_empty = {-1, 0, 11, 12}});
}

TEST_CASE("concat never opens a source that is not reached") {
  world actors;
  CHECK(actors.run(concat(numbers(0, 3), failing_after(0, "opened")) | collect_first(3))
        == ints{0, 1, 2});
}

TEST_CASE("merge keeps the rules") {
  check_rules<token>([](auto in) { return merge(tokens(11, 14), in); },
                     {.expected = ints_from(1, 14),
                      .when_empty = {11, 12, 13},
                      .ordered = false,
                      .drops_on_error = true});
}

TEST_CASE("merge lets neither an endless source nor a silent one hold up another") {
  world actors;
  const auto negative = filter([](int each) { return each < 0; });
  CHECK(actors.run(merge(endless(), silent(), numbers(-3, 0) | hopped()) | negative | take(3)
                   | to_vector())
        == ints{-3, -2, -1});
}

TEST_CASE("zip keeps the rules") {
  const auto add = [](token left, token right) { return tripwire(left + right); };
  check_rules<token>([&](auto in) { return zip_with(add, in, tokens(0, 100)); },
                     {.expected = {1, 3, 5, 7, 9, 11, 13, 15, 17, 19}});
  check_rules<token>([&](auto in) { return zip_with(add, tokens(0, 3), in); },
                     {.expected = {1, 3, 5}, .ends_early = true});
}

TEST_CASE("zip gives tuples, and ends with the shortest source") {
  world actors;
  CHECK(actors.run(zip(endless(), values(std::string{"a"}, std::string{"b"})) | to_vector())
        == std::vector<std::tuple<int, std::string>>{{0, "a"}, {1, "b"}});
}

TEST_CASE("zip reads only so far ahead of a silent source, and still sees a failure") {
  world actors;
  const auto sums = [](source<int> left) {
    return zip_with(std::plus{}, std::move(left), silent()) | collect();
  };
  int pulled = 0;
  const auto waiting = in_background(actors, sums(endless() | counted(pulled)));
  actors.settle();
  CHECK(pulled <= 512);
  CHECK_THROWS_WITH(actors.run(sums(failing_after(3, "broken"))), "broken");
}

TEST_CASE("combine_latest keeps the rules") {
  const auto sum = map([](auto both) { return std::get<0>(both) + std::get<1>(both); });
  check_rules<copyable_token>([&](auto in) { return combine_latest(values(100), in) | sum; },
                              {.expected = ints_from(101, 111)});
}

TEST_CASE("combine_latest pairs each element with the other's latest, and needs both") {
  world actors;
  using pairs = std::vector<std::tuple<int, int>>;
  CHECK(actors.run(combine_latest(numbers(0, 4) | slowed(10ms), numbers(7, 9) | slowed(22ms))
                   | to_vector())
        == pairs{{1, 7}, {2, 7}, {3, 7}, {3, 8}});
  CHECK(actors.run(combine_latest(endless(), numbers(0, 0)) | to_vector()).empty());
}

TEST_CASE("a coupled flow keeps the rules for its output") {
  check_rules<token>([](auto in) { return silent() | coupled(collect(), in); },
                     {.expected = ints_from(1, 11)});
}

TEST_CASE("a coupled flow's output ends as its input does") {
  world actors;
  ints seen;
  const flow<int, int> both = coupled(record(seen), silent());
  CHECK(actors.run(numbers(0, 3) | both | collect()).empty());
  CHECK(seen == ints{0, 1, 2});
  CHECK_THROWS_WITH(actors.run(failing_after(1, "input") | both | collect()), "input");
  CHECK(actors.run(endless() | coupled(collect_first(2), silent()) | collect()).empty());
}

TEST_CASE("a coupled flow's input ends as its output does") {
  world actors;
  std::string ending;
  const sink<int, ints> noting = operation{[&](source<int> in) -> task<ints> {
    return detail::call_as_task(
        [&ending](source<int> own) -> task<ints> {
          const auto outcome = co_await attempt(own | hopped() | collect());
          ending = outcome ? "complete" : outcome.error().what();
          co_return ints{};
        },
        std::move(in));
  }};
  CHECK(actors.run(silent() | coupled(noting, numbers(0, 2)) | collect()) == ints{0, 1});
  CHECK(ending == "complete");
  CHECK_THROWS_WITH(actors.run(silent() | coupled(noting, failing_after(2, "output")) | collect()),
                    "output");
  CHECK(ending == "output");
}

} // namespace
} // namespace weir::test
