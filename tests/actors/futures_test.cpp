#include "cast.hpp"

#include <malloc.h>

namespace cast {
namespace {

struct racers : stage {
  /// Gives `value` after that many seconds, or throws if it is negative. Notes a cancellation.
  task<int> after(int value) {
    bool finished = false;
    const on_exit cleanup{[&] { finished ? void() : log.add("cancelled"); }};
    co_await weir::sleep(1s * std::abs(value));
    finished = true;
    if (value < 0) {
      throw std::range_error{"negative"};
    }
    co_return value;
  }

  std::vector<task<int>> each_after(std::initializer_list<int> values) {
    std::vector<task<int>> tasks;
    for (const int value : values) {
      tasks.push_back(after(value));
    }
    return tasks;
  }
};

/// Takes each question at once, and answers it two seconds later.
struct dawdler : puppet {
  using puppet::puppet;
  static constexpr int concurrency = 10'000;
};

std::size_t heap_bytes() {
  const auto heap = ::mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

} // namespace

TEST_CASE_METHOD(racers, "when_all waits side by side, and keeps the order given") {
  const auto [slow, nothing, quick] =
      world.run([&](context&) { return weir::when_all(after(3), weir::sleep(2s), after(1)); });
  CHECK(std::pair{slow, quick} == std::pair{3, 1});
  CHECK(world.run(weir::when_all(each_after({3, 1, 2}))) == std::vector{3, 1, 2});
  CHECK(world.run(weir::when_all(each_after({}))).empty());
  CHECK(world.elapsed() == 6s);
}

TEST_CASE_METHOD(racers, "the first failure of when_all cancels the rest, and keeps its type") {
  CHECK_THROWS_AS(world.run(weir::when_all(each_after({5, -1, 5}))), std::range_error);
  CHECK(log.take() == "cancelled cancelled");
  CHECK(world.elapsed() == 1s);
}

TEST_CASE_METHOD(racers, "when_any gives the first result, with the losers already cancelled") {
  world.run([&](context&) -> task<> {
    const auto first = co_await weir::when_any(after(2), after(1));
    CHECK(first.index() == 1);
    CHECK(log.take() == "cancelled");
  });
  CHECK(world.run(weir::when_any(each_after({3, 2, 4}))) == std::pair{std::size_t{1}, 2});
  CHECK_THROWS_AS(world.run(weir::when_any(each_after({-1, 2}))), std::range_error);
  CHECK(failure_of([&] { world.run(weir::when_any(each_after({}))); })
        == failure{errc::invalid_argument, "when_any needs at least one thing to wait for"});
}

TEST_CASE_METHOD(racers, "timeout gives a result that is in time, and cancels one that is not") {
  CHECK(world.run(weir::timeout(2s, after(1))) == 1);
  CHECK(failure_of([&] { world.run(weir::timeout(2s, after(3))); })
        == failure{errc::timeout, "not finished within 2s"});
  CHECK(log.take() == "cancelled");
  CHECK(world.elapsed() == 3s);
}

TEST_CASE_METHOD(racers, "attempt gives a failure as a value") {
  CHECK(world.run(weir::attempt(after(1))).value() == 1);
  const weir::result<int> failed = world.run(weir::attempt(after(-1)));
  CHECK(failed.error().code() == errc::failed);
  CHECK(failed.error().as<std::range_error>() != nullptr);
}

TEST_CASE_METHOD(racers, "a task that is never awaited never starts") {
  static_cast<void>(after(1));
  CHECK(heard(2s).empty());
}

TEST_CASE("a promise knows when no one waits for it") {
  auto [answer, outcome] = weir::make_promise<int>();
  CHECK(answer.wanted());
  SECTION("because the future was dropped") {
    drop(outcome);
  }
  SECTION("because a thread's deadline passed") {
    outcome = std::move(outcome).until(std::chrono::steady_clock::now());
    CHECK(failure_of(outcome).code == errc::timeout);
  }
  CHECK_FALSE(answer.wanted());
  CHECK_FALSE(answer.set(1));
}

TEST_CASE("a promise completes once") {
  auto [answer, outcome] = weir::make_promise<int>();
  CHECK(answer.set(1));
  CHECK_FALSE(answer.set(2));
  answer.fail({errc::io, "too late"});
  CHECK(wait_for(outcome) == 1);
}

TEST_CASE_METHOD(racers, "blocking gives its function's result or exception") {
  const auto half = [&](int even) {
    return world.run([even](context&) {
      return weir::blocking(
          [even] { return even % 2 == 0 ? even / 2 : throw std::range_error{""}; });
    });
  };
  CHECK(half(4) == 2);
  CHECK_THROWS_AS(half(3), std::range_error);
}

TEST_CASE_METHOD(racers, "a blocking call that is cancelled before it begins is skipped") {
  world.run([&](context&) { static_cast<void>(weir::blocking([&] { log.add("called"); })); });
  CHECK(heard().empty());
}

TEST_CASE("a reply that meets its deadline is either taken or a dead letter, never both") {
  weir::test::explore(50, [](weir::test::world& world) {
    const auto server = world.spawn<puppet>();
    const auto answer = world.run([&](context&) { return server.try_ask(echo{1, 1s}, 1s); });
    world.settle();
    REQUIRE(world.dead_letters() == (answer ? 0 : 1));
  });
}

TEST_CASE("a million asks time out in flat memory, and each late reply is a dead letter") {
  constexpr int at_once = 1000;
  constexpr int rounds = WEIR_SANITIZED ? 20 : 1000;
  weir::test::world world;
  const auto server = world.spawn<dawdler>();
  int timed_out = 0;
  const auto run_rounds = [&](int count) {
    world.run([&](context&) -> task<> {
      for (int round = 0; round < count; ++round) {
        std::vector<weir::try_future<int>> asked;
        while (asked.size() < at_once) {
          asked.push_back(server.try_ask(echo{.delay = 2s}, 1s));
        }
        for (const auto& answer : co_await weir::when_all(std::move(asked))) {
          timed_out += answer ? 0 : 1;
        }
      }
    });
  };
  run_rounds(10);
  const std::size_t warm = heap_bytes();
  run_rounds(rounds - 10);
  // Four bytes an ask would be more than this.
  CHECK(heap_bytes() < warm + 3'000'000);
  world.advance(2s);
  CHECK(timed_out == rounds * at_once);
  CHECK(world.dead_letters() == rounds * at_once);
}

} // namespace cast

TEST_CASE("a future's result can be taken only once") {
  auto [promise, future] = weir::make_promise<int>();
  promise.set(7);
  CHECK(future.get() == 7);
  CHECK_THROWS_WITH(future.get(), "this future's result has been taken already");
}
