#include "common.hpp"

using weir::buffer_overflow;

TEST_CASE("the operators of time and rate keep the rules") {
  check_rules<token>(weir::throttle(1, 2ms), {one_to_ten});
  check_rules<token>(weir::throttle(1, 2ms, 3), {one_to_ten});
  check_rules<token>(weir::delay(2ms, {.elements = 3}), {one_to_ten});
  check_rules<token>(weir::chunk_within(2ms, {.elements = 3}) | weir::expand(), {one_to_ten});
  check_rules<token>(weir::timeout({.idle = 2h, .total = 3h}), {one_to_ten});
  check_rules<token>(weir::buffer({.elements = 3}), {one_to_ten});
  const stream_rules lossy{.expected = one_to_ten, .lossy = true};
  check_rules<token>(weir::debounce(1ms), lossy);
  check_rules<token>(weir::sample(2ms), lossy);
  check_rules<token>(weir::conflate(), lossy);
  for (const auto policy :
       {buffer_overflow::drop_oldest, buffer_overflow::drop_newest, buffer_overflow::reject}) {
    check_rules<token>(weir::buffer({.elements = 2, .when_full = policy}), lossy);
  }
}

TEST_CASE("ticks keep to their grid, and never pile up") {
  const weir::source<int> four = weir::ticks(10ms) | weir::take(4)
                                 | weir::map([](std::size_t n) { return static_cast<int>(n); });
  CHECK(record(four, 3ms).times == ints{10, 20, 30, 40});
  const recording slow = record(four, 35ms);
  CHECK(slow.values == ints{0, 1, 2, 3});
  CHECK(slow.times == ints{10, 45, 80, 115});
}

TEST_CASE("throttle spaces elements evenly, after a burst of the size given") {
  CHECK(record(weir::range(0, 4) | weir::throttle(10, 1s)).times == ints{0, 100, 200, 300});
  CHECK(record(weir::range(0, 5) | weir::throttle(10, 1s, 3)).times == ints{0, 0, 0, 100, 200});
  CHECK(record(at_times({0, 900, 900, 900}) | weir::throttle(10, 1s, 2)).times
        == ints{0, 900, 900, 1000});
  CHECK(record(weir::range(0, 3030) | weir::throttle(3000, 1s)).ended_at == 1000);
}

TEST_CASE("debounce emits after a quiet spell, and does not lose the last element") {
  const recording seen = record(at_times({0, 5, 9, 30, 50, 55}) | weir::debounce(10ms));
  CHECK(seen.values == ints{9, 30, 55});
  CHECK(seen.times == ints{19, 40, 55});
}

TEST_CASE("sample emits the newest element of each period that had one") {
  const recording seen = record(at_times({1, 8, 12, 41, 43, 52}) | weir::sample(10ms));
  CHECK(seen.values == ints{8, 12, 43, 52});
  CHECK(seen.times == ints{10, 20, 50, 52});
}

TEST_CASE("delay shifts each element, and holds upstream back when it is full") {
  CHECK(record(at_times({0, 1, 7}) | weir::delay(20ms)).times == ints{20, 21, 27});
  CHECK(record(weir::range(0, 4) | weir::delay(20ms, {.elements = 2})).times
        == ints{20, 20, 40, 40});
}

TEST_CASE("a chunk goes when it is full in elements or bytes, or its time is up") {
  const auto limits =
      GENERATE(weir::chunk_options{.elements = 3}, weir::chunk_options{.bytes = 3 * sizeof(int)});
  const recording seen =
      record(at_times({1, 2, 3, 4, 5, 9}) | weir::chunk_within(3ms, limits) | weir::map(digits));
  CHECK(seen.values == ints{123, 45, 9});
  CHECK(seen.times == ints{3, 7, 9});
}

TEST_CASE("a chunk whose time is up while there is no demand is held until it is asked for") {
  const recording seen =
      record(at_times({1, 4, 200}) | weir::chunk_within(2ms) | weir::map(digits), 50ms);
  CHECK(seen.values == ints{1, 4, 200});
  CHECK(seen.times == ints{3, 53, 200});
}

TEST_CASE("a part-filled chunk goes before a failure") {
  const recording seen =
      record(then_failing(weir::range(1, 5)) | weir::chunk(3) | weir::map(digits));
  CHECK(seen.values == ints{123, 4});
  CHECK(seen.code() == weir::errc::io);
}

TEST_CASE("each timeout fails the stream at its own moment") {
  const auto failed_at = [](weir::timeout_options limits) {
    const recording seen = record(at_times({10, 15, 40, 45}) | weir::timeout(limits));
    return seen.code() == weir::errc::timeout ? seen.ended_at : -1;
  };
  CHECK(failed_at({.first = 8ms}) == 8);
  CHECK(failed_at({.first = 12ms}) == -1);
  CHECK(failed_at({.idle = 12ms}) == 27);
  CHECK(failed_at({.total = 42ms}) == 42);
  CHECK(failed_at({.first = 11ms, .idle = 26ms, .total = 46ms}) == -1);
}

TEST_CASE("a slow consumer does not set off an idle timeout") {
  CHECK(record(at_times({1, 103, 204}) | weir::timeout(5ms), 100ms).values == ints{1, 103, 204});
}

TEST_CASE("a full buffer does what its policy says, and a consumer that keeps up loses nothing") {
  const auto through = [](buffer_overflow policy, weir::duration each) {
    return record(weir::range(1, 8) | weir::buffer({.elements = 2, .when_full = policy}), each);
  };
  CHECK(through(buffer_overflow::wait, 1ms).values == from_to(1, 7));
  CHECK(through(buffer_overflow::drop_oldest, 1ms).values == ints{1, 6, 7});
  CHECK(through(buffer_overflow::drop_newest, 1ms).values == ints{1, 2, 7});
  CHECK(through(buffer_overflow::reject, 1ms).values == ints{1, 2, 3});
  CHECK(through(buffer_overflow::fail, 1ms).values == ints{1, 2, 3});
  CHECK(through(buffer_overflow::fail, 1ms).code() == weir::errc::limit_exceeded);
  CHECK(through(buffer_overflow::reject, 0ms).values == from_to(1, 7));
}

TEST_CASE("a buffer reads ahead up to its bound in elements or in bytes") {
  const auto limits =
      GENERATE(weir::buffer_options{.elements = 5}, weir::buffer_options{.bytes = 5 * sizeof(int)});
  int made = 0;
  const auto numbers = weir::generate([&] { return made++; });
  const auto made_by_then = [&](int) -> weir::task<int> {
    co_await weir::sleep(1s);
    co_return made;
  };
  CHECK(record(numbers | weir::buffer(limits) | weir::map_async(1, made_by_then) | weir::take(1))
            .values
        == ints{6});
}

TEST_CASE("conflate combines what a slow consumer misses") {
  CHECK(record(at_times({0, 1, 2, 3, 14}) | weir::conflate(std::plus{}), 10ms).values
        == ints{0, 6, 14});
  CHECK(record(at_times({0, 1, 2, 3, 14}) | weir::conflate(), 10ms).values == ints{0, 3, 14});
}
