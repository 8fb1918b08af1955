#include "helpers.hpp"

namespace weir::test {
namespace {

using namespace std::chrono_literals;
using Catch::Matchers::ContainsSubstring;
using int_group = group<int, int>;

source<int_group> by_remainder(source<int> all, int keys, const group_options& limits = {}) {
  return std::move(all) | group_by([keys](int each) { return each % keys; }, limits);
}

flow<int_group, int> merged(std::size_t slots, const flow<int, int>& each = map(std::identity{})) {
  return merge_map(slots, [each](int_group one) { return std::move(one) | each; });
}

TEST_CASE("group_by keeps the rules") {
  check_rules<token>(group_by([](const token& each) { return tripwire(each) % 3; })
                         | merge_map(3, std::identity{}),
                     {.expected = ints_from(1, 11), .ordered = false, .drops_on_error = true});
}

TEST_CASE("each group has its key's elements in order") {
  world actors;
  const auto keyed = map_async(3, [](int_group one) -> task<std::pair<int, ints>> {
    co_return {one.key(), co_await (one | collect())};
  });
  CHECK(actors.run(by_remainder(numbers(0, 7), 3) | keyed | to_vector())
        == std::vector<std::pair<int, ints>>{{0, {0, 3, 6}}, {1, {1, 4}}, {2, {2, 5}}});
}

TEST_CASE("500 groups merged 128 at a time finish if the rest fit the backlog") {
  world actors;
  CHECK(sorted(actors.run(by_remainder(numbers(0, 50'000), 500) | merged(128) | collect()))
        == ints_from(0, 50'000));
}

TEST_CASE("500 groups merged 128 at a time otherwise fail at once, naming the limit") {
  world actors;
  CHECK_THROWS_WITH(actors.run(by_remainder(endless(), 500) | merged(128) | collect()),
                    ContainsSubstring("only 128 groups") && ContainsSubstring("max_backlog"));
  CHECK(actors.elapsed() == 0s);
}

TEST_CASE("groups that are read elsewhere, or never, fail when patience runs out") {
  world actors;
  const auto groups = by_remainder(endless(), 5, {.max_backlog = 100, .patience = 2s});
  CHECK_THROWS_WITH(actors.run(groups | merged(2, hopped()) | collect()),
                    ContainsSubstring("only 2 groups"));
  CHECK(actors.elapsed() == 2s);
  CHECK_THROWS_WITH(actors.run(groups | to_vector()), ContainsSubstring("only 0 groups"));
}

TEST_CASE("a consumer that is only slow does not fail group_by, and holds upstream back") {
  world actors;
  int pulled = 0;
  const auto groups = by_remainder(endless() | counted(pulled), 50, {.max_backlog = 10});
  CHECK(actors.run(groups | merged(50) | slowed(1min) | collect_first(200)).size() == 200);
  CHECK(pulled < 10'000);
}

TEST_CASE("a full backlog does not fail a consumer that goes on opening groups") {
  system actors;
  const auto groups = by_remainder(numbers(0, 50'000), 2000, {.max_backlog = 100});
  CHECK(actors.run(groups | merged(2000) | collect()).size() == 50'000);
}

TEST_CASE("too many keys fail group_by, naming the limit") {
  world actors;
  CHECK_THROWS_WITH(
      actors.run(by_remainder(endless(), 9, {.max_groups = 8}) | merged(100) | collect()),
      ContainsSubstring("max_groups"));
}

TEST_CASE("groups outlive the stream of groups, and upstream is cancelled after the last") {
  world actors;
  const ints got = actors.run(by_remainder(endless(), 4, {.max_backlog = 100}) | take(2)
                              | merged(2, take(1000)) | collect());
  CHECK(got.size() == 2000);
  CHECK(std::all_of(got.begin(), got.end(), [](int each) { return each % 4 < 2; }));
}

TEST_CASE("a group can be run only once") {
  world actors;
  const auto twice = merge_map(1, [](const int_group& one) { return concat(one, one); });
  CHECK_THROWS_WITH(actors.run(by_remainder(numbers(0, 3), 1) | twice | collect()),
                    ContainsSubstring("only once"));
}

TEST_CASE("groups on other threads get each element exactly once") {
  system actors{{.workers = 4}};
  CHECK(sorted(actors.run(by_remainder(numbers(0, 50'000), 8) | merged(8, hopped()) | collect()))
        == ints_from(0, 50'000));
}

} // namespace
} // namespace weir::test
