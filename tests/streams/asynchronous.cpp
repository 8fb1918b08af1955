#include "common.hpp"

namespace {

// Takes its element by reference, which must outlive the wait.
weir::task<token> uneven(const token& x) {
  if (x % 3 != 0) {
    co_await weir::sleep((7 - x % 7) * 1ms);
  }
  co_return tripwire(x);
}

weir::task<int> that_long(int x) {
  return after(x, x);
}

auto both_signs(int x) {
  return weir::values(copyable_token{tripwire(x)}, copyable_token{-x});
}

struct doubler {
  using protocol = weir::protocol<int(int)>;
  [[nodiscard]] int on(int x) const { return 2 * x; }
};

} // namespace

TEST_CASE("each kind of map_async keeps the rules") {
  check_rules<token>(weir::map_async(3, uneven), {one_to_ten});
  check_rules<token>(weir::map_async(1, uneven), {one_to_ten});
  check_rules<token>(weir::map_async(4, [](int x) { return tripwire(x); }), {one_to_ten});
  check_rules<token>(weir::map_async_unordered(3, uneven),
                     {.expected = one_to_ten, .ordered = false});
  check_rules<token>(weir::map_async_by_key(
                         4, [](int x) { return tripwire(x) % 2; }, uneven),
                     {.expected = one_to_ten, .ordered = false});
}

TEST_CASE("map_async keeps its slots busy, and each kind keeps its order") {
  const auto waits = weir::values(30, 11, 20, 1);
  const recording ordered = record(waits | weir::map_async(4, that_long));
  CHECK(ordered.values == ints{30, 11, 20, 1});
  CHECK(ordered.ended_at == 30);
  CHECK(record(waits | weir::map_async_unordered(2, that_long)).times == ints{11, 30, 31, 31});
  const recording by_key =
      record(waits | weir::map_async_by_key(4, [](int x) { return x % 2; }, that_long));
  CHECK(by_key.values == ints{11, 1, 30, 20});
  CHECK(by_key.times == ints{11, 12, 30, 50});
}

TEST_CASE("a parallel map that skips failures outlasts more of them in a row than it has slots") {
  ints reported;
  const auto picky = [](int x) -> weir::task<int> {
    if (co_await after(1, x) < 20) {
      throw std::runtime_error{std::to_string(x)};
    }
    co_return x;
  };
  const auto report = [&](const weir::error& cause) {
    reported.push_back(std::stoi(cause.what()));
  };
  CHECK(record(weir::range(0, 22) | weir::map_async(3, weir::attempt(picky))
               | weir::skip_errors(report))
            .values
        == ints{20, 21});
  CHECK(reported == from_to(0, 19));
}

TEST_CASE("ask keeps the rules, and fails the stream when its actor has stopped") {
  check_rules(
      [](auto upstream) {
        return weir::defer(
            [=] { return upstream | weir::ask(weir::this_actor().spawn<doubler>()); });
      },
      {.expected = {2, 4, 6}, .input = {1, 2, 3}});
  const auto asking_the_dead = weir::defer([] {
    const auto actor = weir::this_actor().spawn<doubler>();
    actor.stop();
    return weir::range(0, 5) | weir::ask(actor);
  });
  CHECK(record(asking_the_dead).code() == weir::errc::stopped);
}

TEST_CASE("a hop keeps the rules") {
  check_rules<token>(weir::hop(), {one_to_ten});
  const auto hop = weir::hop();
  check_rules(hop | weir::hop(), {.expected = from_to(1, 20), .input = from_to(1, 20)});
}

TEST_CASE("each kind of flat-map keeps the rules") {
  const ints input{1, 2, 3, 4};
  const ints all{1, -1, 2, -2, 3, -3, 4, -4};
  const auto slowly = [](int x) { return both_signs(x) | weir::delay(x * 1ms); };
  const stream_rules merged{
      .expected = all, .input = input, .ordered = false, .drops_on_error = true};
  check_rules<token>(weir::concat_map(both_signs), {all, input});
  check_rules<token>(weir::concat_map(slowly), {all, input});
  check_rules<token>(weir::merge_map(2, both_signs), merged);
  check_rules<token>(weir::merge_map(3, slowly), merged);
  check_rules<token>(weir::switch_map(both_signs),
                     {.expected = all, .input = input, .lossy = true});
  check_rules<token>(weir::switch_map(slowly), {.expected = all, .input = input, .lossy = true});
}

TEST_CASE("an endless source that is flat-mapped is pulled within the concurrency bound") {
  const bool inner_waits = GENERATE(false, true);
  int made = 0;
  int inner_made = 0;
  const auto inner = [&](int) {
    return inner_waits ? at_times(from_to(1, 50)) : counted(inner_made);
  };
  CHECK(record(counted(made) | weir::merge_map(4, inner) | weir::take(10)).values.size() == 10);
  CHECK(made <= 4);
}

TEST_CASE("endless inner sources take turns") {
  const auto forever_of = [](int x) { return weir::generate([x] { return x; }); };
  const ints seen =
      record(weir::range(0, 3) | weir::merge_map(3, forever_of) | weir::take(30)).values;
  for (const int each : {0, 1, 2}) {
    CHECK(std::count(seen.begin(), seen.end(), each) >= 5);
  }
}

TEST_CASE("when a flat-map's outer source fails, the inner ones are cancelled and it fails once") {
  int cancelled = 0;
  int failures = 0;
  const auto inner = [&](int) {
    return at_times({1000})
           | weir::on_terminate([&](const weir::termination& end) { cancelled += end.cancelled; });
  };
  const recording seen = record(then_failing(at_times({1, 2, 3})) | weir::merge_map(4, inner)
                                | weir::on_error([&](const weir::error&) { ++failures; }));
  CHECK(seen.code() == weir::errc::io);
  CHECK(seen.ended_at == 3);
  CHECK(cancelled == 3);
  CHECK(failures == 1);
}

TEST_CASE("switch_map leaves each source for the next, and finishes the last") {
  const recording seen = record(
      at_times({0, 25}) | weir::switch_map([](int x) { return at_times({10 + x / 25, 20, 30}); }));
  CHECK(seen.values == ints{10, 20, 11, 20, 30});
  CHECK(seen.times == ints{10, 20, 36, 45, 55});
}

namespace {

struct silent {
  using value_type = int;

  [[nodiscard]] weir::progress pull(std::size_t /*demand*/, const auto& /*emit*/) const {
    ++*pulls;
    return weir::progress::waiting;
  }

  int* pulls;
};

} // namespace

TEST_CASE("merge_map does not pull the sources that wait") {
  constexpr int idle = 1000;
  int pulls = 0;
  const auto inner = [&](int index) -> weir::source<int> {
    if (index == idle) {
      return at_times(from_to(1, 100));
    }
    return weir::pipeline{[&](weir::run_scope&) { return silent{&pulls}; }};
  };
  CHECK(record(weir::range(0, idle + 1) | weir::merge_map(idle + 1, inner) | weir::take(100)).values
        == from_to(1, 100));
  CHECK(pulls == idle);
}
