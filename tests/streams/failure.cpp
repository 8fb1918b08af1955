#include "common.hpp"

namespace {

constexpr auto minus_one = [](const weir::error&) { return -1; };

} // namespace

TEST_CASE("the operators of failure keep the rules") {
  const stream_rules absorbing{.expected = one_to_ten, .absorbs_errors = true};
  check_rules<token>(weir::recover(minus_one), absorbing);
  check_rules(weir::recover_with([](const weir::error&) { return at_times({1, 2}); }), absorbing);
  check_rules<token>(weir::map_error([](const weir::error& cause) {
                       return std::logic_error{std::string{"in "} + cause.what()};
                     }),
                     {one_to_ten});
  check_rules<token>(weir::retry({.attempts = 1, .backoff = {}}), {one_to_ten});
  check_rules<token>(weir::retry({.attempts = 3, .backoff = {}}), absorbing);
  check_rules<token>(weir::restart_with_backoff({.attempts = 2}),
                     {.expected = {1, 2, 1, 2}, .input = {1, 2}, .absorbs_errors = true});
  check_rules<token>(weir::until(weir::kill_switch{}), {one_to_ten});
  check_rules<token>(weir::map(weir::attempt([](token x) {
                       return x > 3 ? throw std::runtime_error{"large"} : std::move(x);
                     })) | weir::skip_errors([](const weir::error&) { tripwire(); }),
                     {{1, 2, 3}});
  const auto failing = then_failing(weir::range(1, 4));
  check_source_rules(failing | weir::recover(minus_one), {{1, 2, 3, -1}});
  check_source_rules(failing | weir::retry({.attempts = 2, .backoff = {}})
                         | weir::recover(minus_one),
                     {{1, 2, 3, 1, 2, 3, -1}});
}

TEST_CASE("recover_with goes on with another source, or passes on what it does not want") {
  const auto failing = then_failing(weir::range(1, 3));
  const auto only = [](weir::errc wanted) {
    return weir::recover_with([wanted](const weir::error& cause) {
      if (cause.code() != wanted) {
        cause.raise();
      }
      return weir::range(8, 10);
    });
  };
  CHECK(record(failing | only(weir::errc::io)).values == ints{1, 2, 8, 9});
  CHECK(record(failing | only(weir::errc::timeout)).code() == weir::errc::io);
}

TEST_CASE("map_error changes the type of the exception") {
  world actors;
  CHECK_THROWS_AS(collect(actors, then_failing(weir::range(1, 3))
                                      | weir::map_error([](const weir::error& cause) {
                                          return std::domain_error{cause.what()};
                                        })),
                  std::domain_error);
}

TEST_CASE("retry backs off further each time, and then gives the last failure") {
  const recording seen =
      record(then_failing(weir::range(1, 2))
             | weir::retry({.attempts = 4, .backoff = {.first = 10ms, .jitter = 0}}));
  CHECK(seen.times == ints{0, 10, 30, 70});
  CHECK(seen.code() == weir::errc::io);
}

TEST_CASE("retry leaves alone a completion, and a failure that it is told to") {
  const auto timeouts = [](const weir::error& cause) {
    return cause.code() == weir::errc::timeout;
  };
  CHECK(record(then_failing(weir::range(1, 2)) | weir::retry({.when = timeouts})).values
        == ints{1});
  CHECK(record(at_times({1}) | weir::retry({.attempts = 6, .backoff = {}})).values == ints{1});
}

TEST_CASE("a run that lasts long enough starts the count of restarts afresh") {
  const weir::retry_options options{.attempts = 2,
                                    .backoff = {.first = 10ms, .jitter = 0, .reset_after = 50ms}};
  CHECK(record(at_times({5}) | weir::restart_with_backoff(options)).times == ints{5, 20});
  CHECK(record(at_times({60}) | weir::restart_with_backoff(options) | weir::take(3)).times
        == ints{60, 130, 200});
}

TEST_CASE("a source that fails as it opens can be retried") {
  int tries = 0;
  const auto flaky = weir::defer(
      [&] { return ++tries < 3 ? throw std::runtime_error{"not yet"} : weir::range(0, 2); });
  CHECK(record(flaky | weir::retry({.attempts = 3, .backoff = {}})).values == ints{0, 1});
}

TEST_CASE("draining lets every element that has left the source reach the sink") {
  explore(20, [](world& actors) {
    const weir::kill_switch stop;
    int made = 0;
    const ints seen = collect(actors, counted(made) | weir::until(stop) | weir::hop()
                                          | weir::map_async(4, [&](int x) {
                                              if (x == 30) {
                                                stop.drain();
                                              }
                                              return after(1, x);
                                            }));
    REQUIRE(seen == from_to(0, made - 1));
  });
}

TEST_CASE("draining does not lose the rest of an erased source's batch") {
  int largest_batch = 0;
  explore(10, [&](world& actors) {
    const weir::kill_switch stop;
    int made = 0;
    const auto drain_and_repeat = [&](int x) { return stop.drain(), ints(40, x); };
    const ints seen =
        collect(actors, counted(made) | weir::until(stop) | weir::expand(drain_and_repeat));
    REQUIRE(seen.size() == 40 * static_cast<std::size_t>(made));
    largest_batch = std::max(largest_batch, made);
  });
  CHECK(largest_batch > 1);
}

TEST_CASE("a kill switch wakes streams that wait, ends later ones, and counts only once") {
  const weir::kill_switch stop;
  const auto throw_it = [&](int) {
    stop.abort({weir::errc::interrupted, "enough"});
    stop.drain();
  };
  const weir::source<int> guarded = at_times({5, 1000}) | weir::until(stop);
  const recording first = record(guarded | weir::hop() | weir::peek(throw_it));
  CHECK(first.ended_at == 5);
  CHECK(first.code() == weir::errc::interrupted);
  const recording later = record(guarded);
  CHECK(later.values.empty());
  CHECK(later.code() == weir::errc::interrupted);
}

TEST_CASE("when an actor that feeds a stream stops, the consumer gets a terminal signal") {
  const auto stop_own_actor = [](int x) {
    if (x == 2) {
      weir::this_actor().stop();
    }
  };
  const recording seen = record(at_times({1, 2, 1000}) | weir::peek(stop_own_actor) | weir::hop());
  CHECK(seen.values == ints{1, 2});
  CHECK(seen.code() == weir::errc::stopped);
}
