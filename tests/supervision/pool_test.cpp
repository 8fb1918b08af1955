#include "stage.hpp"

#include <set>

namespace weir::test {
namespace {

/// Gives the number of the instance that did it. A negative length crashes it.
struct chore {
  int key = 0;
  duration length{};
};

struct ledger {
  int made = 0;
  int alive = 0;
  std::vector<std::pair<int, int>> done; // The instance and the key.
};

class member {
public:
  using protocol = weir::protocol<int(chore)>;

  explicit member(ledger* book) : book_{*book}, number_{book_.made++} { ++book_.alive; }
  member(const member&) = delete;
  member& operator=(const member&) = delete;
  ~member() { --book_.alive; }

  task<int> on(chore work) {
    if (work.length < 0s) {
      throw std::runtime_error{"bad chore"};
    }
    co_await sleep(work.length);
    book_.done.emplace_back(number_, work.key);
    co_return number_;
  }

private:
  ledger& book_;
  int number_;
};

constexpr chore bad_chore{.length = -1s};

/// The ledger outlives the world.
struct pool_stage : ledger, stage {
  using stage::stage;

  template <class Routing = round_robin>
  ref<member::protocol> pool_of(pool_options options) {
    auto made_pool = spawn<pool<member, Routing>>(std::move(options), static_cast<ledger*>(this));
    settle();
    return made_pool;
  }
};

TEST_CASE("a round-robin pool gives each member a message in turn") {
  pool_stage w;
  const auto workers = w.pool_of({.size = 3});
  for (const int expected : {0, 1, 2, 0, 1, 2}) {
    CHECK(workers.ask(chore{}).get() == expected);
  }
}

TEST_CASE("a first-free pool leaves no message behind a member that is slow or down") {
  pool_stage w{GENERATE(some_seeds())};
  const auto workers = w.pool_of<first_free>({.size = 3, .member = {.backoff = {.first = 1min}}});
  workers.tell(chore{.length = 1min});
  workers.tell(bad_chore);
  std::vector<future<int>> asked;
  while (asked.size() < 6) {
    asked.push_back(workers.ask(chore{.length = 10ms}));
  }
  std::set<int> who;
  for (future<int>& each : asked) {
    who.insert(each.get());
  }
  CHECK(who.size() == 1);
  CHECK(w.elapsed() == 60ms);
}

TEST_CASE("a pool's members are named by number, and may be restarted without limit") {
  pool_stage w;
  const auto workers =
      w.pool_of({.member = {.name = "cook"}, .supervision = {.restarts = unlimited}});
  for (int each = 0; each < 10; ++each) {
    CHECK_THROWS_WITH(workers.ask(bad_chore).get(),
                      Catch::Matchers::ContainsSubstring("cook-1 crashed"));
  }
  CHECK(workers.ask(chore{}).get() == 10);
}

TEST_CASE("a least-loaded pool passes over busy members") {
  pool_stage w{GENERATE(some_seeds())};
  const auto workers = w.pool_of<least_loaded>({.size = 3});
  workers.tell(chore{.length = 1min});
  workers.tell(chore{.length = 1min});
  for (int round = 0; round < 5; ++round) {
    w.settle();
    CHECK(workers.ask(chore{}).get() == 2);
  }
}

TEST_CASE("a keyed pool keeps each key to one member, and uses every member") {
  pool_stage w;
  const auto workers = w.pool_of<by_key<&chore::key>>({.size = 4});
  std::set<int> used;
  for (int key = 0; key < 400; key += 4) {
    const int chosen = workers.ask(chore{key}).get();
    CHECK(workers.ask(chore{key}).get() == chosen);
    used.insert(chosen);
  }
  CHECK(used.size() == 4);
}

TEST_CASE("a broadcast pool gives every member a copy, and the first answers") {
  pool_stage w{GENERATE(some_seeds())};
  CHECK(w.pool_of<to_all>({.size = 3}).ask(chore{7}).get() == 0);
  w.settle();
  std::ranges::sort(w.done);
  CHECK(w.done == std::vector<std::pair<int, int>>{{0, 7}, {1, 7}, {2, 7}});
}

TEST_CASE("a pool waits for room in a member's mailbox, keeps order, and drains when it stops") {
  pool_stage w{GENERATE(some_seeds())};
  const auto workers = w.pool_of({.member = {.mailbox = {2, overflow::reject}}});
  for (int key = 0; key < 20; ++key) {
    workers.tell(chore{key, 10ms});
  }
  workers.drain();
  workers.stopped().get();
  CHECK(w.done.size() == 20);
  CHECK(std::ranges::is_sorted(w.done));
  CHECK(w.alive == 0);
}

TEST_CASE("a pool's member that crashes is restarted with its backlog") {
  pool_stage w{GENERATE(some_seeds())};
  const auto workers = w.pool_of({.size = 2});
  auto failing = workers.ask(bad_chore);
  workers.tell(chore{});
  CHECK(workers.ask(chore{}).get() == 2);
  CHECK(failure_of(failing) == errc::crashed);
}

TEST_CASE("a pool whose supervisor gives up crashes, and can itself be restarted") {
  pool_stage w{GENERATE(some_seeds())};
  const auto tree = w.top();
  const auto workers = tree.child<pool<member>>(
      "pool", pool_options{.size = 2, .supervision = {.restarts = 0}}, static_cast<ledger*>(&w));
  w.start(tree);

  workers.tell(bad_chore);
  w.settle();
  CHECK(tree.children().get().at(0).last_exit.cause().code() == errc::restart_limit);
  CHECK(workers.ask(chore{}).get() == 2);
  CHECK(w.alive == 2);
}

TEST_CASE("an elastic pool grows under load and shrinks when idle, and loses nothing") {
  pool_stage w{GENERATE(some_seeds())};
  const auto workers = w.pool_of<least_loaded>({.size = 1, .max_size = 4, .shrink_after = 1s});
  for (std::size_t burst = 1; burst <= 3; ++burst) {
    for (int key = 0; key < 40; ++key) {
      workers.tell(chore{key, 300ms});
    }
    w.advance(2s);
    CHECK(w.alive == 4);
    w.advance(10s);
    CHECK(w.alive == 1);
    CHECK(w.done.size() == 40 * burst);
  }
  CHECK(w.dead_letters() == 0);
}

TEST_CASE("a pool refuses options that it cannot honour") {
  pool_stage w;
  const pool_options options =
      GENERATE(pool_options{.size = 0}, pool_options{.max_size = 2},
               pool_options{.member = {.on_error = {on<std::exception>(directive::stop)}}});
  CHECK(thrown_by([&] { w.pool_of(options); }) == errc::invalid_argument);
}

/// Something unreliable, behind a breaker that opens after two failures.
struct breaker_stage : stage {
  task<int> service(bool works, duration takes) {
    ++calls;
    co_await sleep(takes);
    if (!works) {
      throw error{errc::io, "down"};
    }
    co_return 7;
  }

  task<int> guarded(bool works, duration takes = {}) {
    return breaker.call([=, this] { return service(works, takes); });
  }

  std::optional<errc> call(bool works, duration takes = {}) {
    return thrown_by([&] { run(guarded(works, takes)); });
  }

  void trip() {
    call(false);
    call(false);
  }

  circuit state() {
    return run([this](context&) { return breaker.state(); });
  }

  circuit_breaker breaker{
      {.failures = 2, .open_for = {.first = 10s, .jitter = 0}, .call_timeout = 5s}};
  int calls = 0;
};

TEST_CASE("a circuit opens after failures in a row, and then makes no calls") {
  breaker_stage w;
  CHECK(w.call(false) == errc::io);
  CHECK(w.run(w.guarded(true)) == 7);
  CHECK(w.call(false) == errc::io);
  CHECK(w.state() == circuit::closed);
  CHECK(w.call(true, 1min) == errc::timeout);
  CHECK(w.state() == circuit::open);
  CHECK(w.call(true) == errc::circuit_open);
  CHECK(w.calls == 4);
}

TEST_CASE("one trial call closes a circuit, or opens it for longer") {
  breaker_stage w;
  w.trip();
  w.advance(10s);
  CHECK(w.state() == circuit::half_open);
  CHECK(w.call(false) == errc::io);
  w.advance(19s);
  CHECK(w.state() == circuit::open);
  w.advance(1s);

  const auto [trial, second] =
      w.run(when_all(attempt(w.guarded(true, 1s)), attempt(w.guarded(true))));
  CHECK(trial.has_value());
  CHECK(second.error().code() == errc::circuit_open);
  CHECK(w.state() == circuit::closed);
}

TEST_CASE("a cancelled trial, and a call from before the circuit opened, have no say") {
  breaker_stage w;
  w.run(when_all(w.guarded(true, 1s), attempt(w.guarded(false)), attempt(w.guarded(false))));
  CHECK(w.state() == circuit::open);

  w.advance(10s);
  CHECK_FALSE(w.run(attempt(timeout(1s, w.guarded(true, 2s)))));
  CHECK(w.state() == circuit::half_open);
  CHECK(w.call(true) == std::nullopt);
}

TEST_CASE("retry backs off between calls, and ends at a success or with the last error") {
  stage w;
  const retry_options options{.attempts = 4, .backoff = {.first = 1s, .jitter = 0}};
  int calls = 0;
  const auto works_at = [&](int call) {
    return [&calls, call] {
      return ++calls == call ? calls : throw std::runtime_error{std::to_string(calls)};
    };
  };

  CHECK(w.run(retry(options, works_at(3))) == 3);
  CHECK(w.elapsed() == 3s);
  CHECK_THROWS_WITH(w.run(retry(options, works_at(0))), "7");
  CHECK(w.elapsed() == 10s);
}

TEST_CASE("retry can be kept to requests that were never handled") {
  stage w;
  int calls = 0;
  const auto request = [&] { throw error{++calls < 3 ? errc::stopped : errc::timeout, "failed"}; };
  CHECK(thrown_by([&] { w.run(retry({.attempts = 10, .when = &error::never_handled}, request)); })
        == errc::timeout);
  CHECK(calls == 3);
}

} // namespace
} // namespace weir::test
