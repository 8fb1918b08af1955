#include "common.hpp"

#include <spdlog/sinks/ostream_sink.h>
#include <spdlog/spdlog.h>

#include <span>

namespace {

constexpr auto below_four = [](int x) { return tripwire(x) < 4; };

struct pair_sums {
  void operator()(int x, auto& out) {
    held ? out(*std::exchange(held, {}) + tripwire(x)) : void(held = x);
  }
  void on_complete(auto& out) {
    out(tripwire(held.value_or(0)));
    out(-1);
  }

  std::optional<int> held;
};

struct last_words {
  void operator()(int x, auto& out) const { out(x); }
  void on_error(auto& out) const { out(-1), out(-2); }
};

} // namespace

TEST_CASE("the steps that map and filter keep the rules") {
  check_rules<token>(weir::map([](int x) { return token{tripwire(x) + 1}; }), {from_to(2, 11)});
  check_rules<token>(weir::filter(below_four), {{1, 2, 3}});
  check_rules(weir::flow<int, int>{weir::filter(below_four)}, {{1, 2, 3}});
  check_rules<token>(weir::filter_map([](token x) {
                       return below_four(x) ? std::optional{std::move(x)} : std::nullopt;
                     }),
                     {{1, 2, 3}});
  check_rules<token>(weir::peek([](int x) { tripwire(x); }), {one_to_ten});
  check_rules<token>(weir::stateful_map(0, [](int& last, int x) { return std::exchange(last, x); }),
                     {from_to(0, 9)});
  check_rules<token>(weir::scan(10, [](int sum, int x) { return tripwire(sum + x); }),
                     {.expected = {11, 13, 16}, .input = {1, 2, 3}});
  check_rules<token>(weir::enumerate() | weir::map([](const auto& numbered) {
                       return static_cast<int>(numbered.first) * 10 + numbered.second;
                     }),
                     {.expected = {7, 18}, .input = {7, 8}});
  check_rules<token>(weir::distinct([](int x) { return tripwire(x) % 3; }), {{1, 2, 3}});
  check_rules(weir::distinct_until_changed(), {.expected = {1, 2, 1}, .input = {1, 1, 2, 2, 1}});
}

TEST_CASE("the steps that slice keep the rules") {
  check_rules<token>(weir::take(3), {.expected = {1, 2, 3}, .ends_early = true});
  check_rules<token>(weir::take(0), {.ends_early = true});
  check_rules<token>(weir::take(99), {one_to_ten});
  check_rules<token>(weir::take_while(below_four), {.expected = {1, 2, 3}, .ends_early = true});
  check_rules<token>(weir::drop(8), {{9, 10}});
  check_rules<token>(weir::drop_while(below_four), {.expected = {5, 1}, .input = {1, 2, 5, 1}});
}

TEST_CASE("the steps that group and ungroup keep the rules") {
  check_rules<token>(weir::chunk(3) | weir::expand(), {.expected = one_to_ten});
  check_rules<token>(weir::chunk(3) | weir::map(digits),
                     {.expected = {123, 456, 7}, .input = from_to(1, 7), .absorbs_errors = true});
  const auto windows = [](std::size_t size, std::size_t step) {
    return weir::sliding(size, step) | weir::map(digits);
  };
  check_rules<copyable_token>(windows(3, 1), {.expected = {123, 234}, .input = {1, 2, 3, 4}});
  check_rules<copyable_token>(windows(2, 3), {{12, 45, 78}});
  check_rules<token>(weir::expand([](int x) {
                       return std::vector<copyable_token>(static_cast<std::size_t>(tripwire(x)), x);
                     }),
                     {.expected = {2, 2, 1, 3, 3, 3}, .input = {0, 2, 0, 1, 3}});
}

TEST_CASE("an operator of one's own may emit any number of elements, and keeps the rules") {
  check_rules<token>(weir::transform([](token x, auto& out) {
                       for (int copies = x; copies > 0; --copies) {
                         out(tripwire(x));
                       }
                     }),
                     {.expected = {2, 2, 1, 3, 3, 3}, .input = {0, 2, 0, 1, 3}});
  check_rules<token>(weir::transform<int>(pair_sums{}),
                     {.expected = {3, 7, 5, -1}, .input = from_to(1, 5), .when_empty = {0, -1}});
}

TEST_CASE("what an operator of one's own emits on a failure goes before it") {
  const recording seen = record(then_failing(weir::range(1, 2)) | weir::transform(last_words{}));
  CHECK(seen.values == ints{1, -1, -2});
  CHECK(seen.code() == weir::errc::io);
}

TEST_CASE("expand copies from a view, and does not empty what it points to") {
  world actors;
  std::vector<std::string> words{std::string(40, 'a'), std::string(40, 'b')};
  const auto all = actors.run(
      weir::range(0, 2) | weir::expand([&](int) { return std::span{words}; }) | weir::to_vector());
  CHECK(all == std::vector{words[0], words[1], words[0], words[1]});
  CHECK(words[0].size() == 40);
}

TEST_CASE("distinct fails at its limits rather than grow or forget") {
  const auto limits = GENERATE(weir::distinct_options{.elements = 3},
                               weir::distinct_options{.bytes = 3 * sizeof(int)});
  const recording seen = record(weir::values(1, 2, 1, 3, 3, 4) | weir::distinct(limits));
  CHECK(seen.values == ints{1, 2, 3});
  CHECK(seen.code() == weir::errc::limit_exceeded);
}

TEST_CASE("hooks keep the rules") {
  check_rules<token>(weir::on_complete([] { tripwire(); }), {one_to_ten});
  check_rules<token>(weir::on_error([](const weir::error&) {}), {one_to_ten});
}

TEST_CASE("each hook is called once, and only for its own kind of end") {
  std::string calls;
  const weir::flow<int, int> hooks =
      weir::on_complete([&] { calls += "complete "; })
      | weir::on_error([&](const weir::error& cause) { calls += std::string{cause.what()} + " "; })
      | weir::on_terminate([&](const weir::termination& end) {
          calls += end.cancelled ? "cancelled;" : end.failure ? "failed;" : "ended;";
        });
  int made = 0;
  record(weir::range(0, 3) | hooks);
  record(then_failing(weir::range(0, 3)) | hooks);
  record(counted(made) | hooks | weir::take(2));
  CHECK(calls == "complete ended;boom failed;cancelled;");
}

TEST_CASE("log writes each element and the end, one line each") {
  std::ostringstream text;
  const auto logger = std::make_shared<spdlog::logger>(
      "weir", std::make_shared<spdlog::sinks::ostream_sink_mt>(text));
  logger->set_pattern("%v");
  spdlog::register_logger(logger);
  record(weir::range(1, 3) | weir::log("n"));
  record(then_failing(weir::range(1, 2)) | weir::log("s", [](int) { return "a\nb"; }));
  spdlog::drop("weir");
  CHECK(text.str() == "n: 1\nn: 2\nn completed\ns: a\\x0ab\ns failed: boom\n");
}

TEST_CASE("a size or a period of 0 is refused when the operator is made") {
  const auto inner = [](int x) { return weir::range(0, x); };
  CHECK_THROWS_AS(weir::chunk(0), weir::error);
  CHECK_THROWS_AS(weir::chunk_within(1s, {.bytes = 0}), weir::error);
  CHECK_THROWS_AS(weir::sliding(2, 0), weir::error);
  CHECK_THROWS_AS(weir::buffer({.elements = 0}), weir::error);
  CHECK_THROWS_AS(weir::merge_map(0, inner), weir::error);
  CHECK_THROWS_AS(weir::map_async(0, inner), weir::error);
  CHECK_THROWS_AS(weir::throttle(0, 1s), weir::error);
  CHECK_THROWS_AS(weir::throttle(1, 0s), weir::error);
  CHECK_THROWS_AS(weir::ticks(0s), weir::error);
  CHECK_THROWS_AS(weir::sample(0s), weir::error);
}

TEST_CASE("window_by folds by the elements' own time, and loses no late one") {
  const auto sums_by_ten = [](std::size_t open) {
    return weir::window_by([](int each) { return each / 10; }, 0, std::plus{}, open)
           | weir::map(
               [](std::pair<int, int> window) { return 1000 * window.first + window.second; });
  };
  const weir::source<int> numbers = weir::values(1, 2, 11, 3, 21, 4, 12);
  CHECK(record(numbers | sums_by_ten(2)).values == ints{6, 4, 1023, 2021});
  CHECK(record(numbers | sums_by_ten(3)).values == ints{10, 1023, 2021});
  CHECK(record(weir::empty<int>() | sums_by_ten(1)).values.empty());

  const recording cut_short = record(then_failing(weir::values(1, 2)) | sums_by_ten(2));
  CHECK(cut_short.values == ints{3});
  CHECK(cut_short.code() == weir::errc::io);
}
