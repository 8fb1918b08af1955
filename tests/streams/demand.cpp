#include "common.hpp"

#include <thread>

namespace {

/// How far a producer is ahead of a consumer across a hop, at each element.
template <class Make>
ints lead_across_hop(std::size_t count, weir::duration each, Make make) {
  world actors;
  int made = 0;
  ints leads;
  actors.run(weir::generate([&] { return ++made, make(); }) | weir::hop() | weir::take(count)
             | weir::for_each([&](auto /*element*/) -> weir::task<> {
                 if (each > 0ms) {
                   co_await weir::sleep(each);
                 }
                 leads.push_back(made - static_cast<int>(leads.size()) - 1);
               }));
  return leads;
}

constexpr auto zero = [] { return 0; };

struct echo {
  using protocol = weir::protocol<int(int)>;
  [[nodiscard]] int on(int x) const { return x; }
};

class runner {
public:
  using protocol = echo::protocol;

  runner(weir::context& ctx, weir::source<int> numbers) {
    ctx.launch(std::move(numbers) | weir::ignore());
  }

  /// Answers after the stream has had a turn. One that is stopped before that never runs.
  static weir::task<int> on(int x) {
    co_await weir::yield();
    co_return x;
  }
};

} // namespace

TEST_CASE("the window grows for a fast consumer, within its bound") {
  const ints leads = lead_across_hop(100'000, 0ms, zero);
  const int most = *std::max_element(leads.begin(), leads.end());
  CHECK(most > 4000);
  CHECK(most <= 2 * static_cast<int>(weir::detail::channel<int>::max_elements));
}

TEST_CASE("the window shrinks for a slow consumer, which still finds an element waiting") {
  const ints leads = lead_across_hop(100, 100ms, zero);
  CHECK(*std::max_element(leads.begin(), leads.end()) <= 32);
  CHECK(*std::min_element(leads.begin(), leads.end()) >= 1);
  CHECK(leads.back() <= 2);
}

TEST_CASE("elements of 1 MB are not hoarded, by a fast consumer or a slow one") {
  const ints leads =
      lead_across_hop(60, GENERATE(0ms, 1ms), [] { return std::string(1U << 20U, 'x'); });
  CHECK(*std::max_element(leads.begin(), leads.end()) <= 2);
}

TEST_CASE("an erased source does not gather elements of 1 MB into a batch") {
  world actors;
  int ahead = 0;
  int most = 0;
  const weir::source<std::string> large =
      weir::generate([&] { return ++ahead, std::string(1U << 20U, 'x'); });
  actors.run(large | weir::take(40)
             | weir::for_each([&](const std::string&) { most = std::max(most, ahead--); }));
  CHECK(most == 1);
}

TEST_CASE("asking for the maximum twice neither overflows nor takes the memory for it") {
  world actors;
  const int total = 200'000;
  const weir::source<int> numbers = weir::range(0, total);
  const auto taken = actors.run([&](weir::context&) {
    weir::run_scope scope;
    auto stage = (numbers | weir::take(SIZE_MAX) | weir::buffer()).open(scope);
    int next = 0;
    const auto in_order = [&](int x) { return next += x == next ? 1 : 0, true; };
    stage.pull(SIZE_MAX, in_order);
    CHECK(next < total);
    while (stage.pull(SIZE_MAX, in_order) != weir::progress::done) {
    }
    return next;
  });
  CHECK(taken == total);
}

TEST_CASE("a stream cancelled with elements in its queues destroys each exactly once") {
  explore(30, [](world& actors) {
    auto shared = std::make_shared<int>();
    long most = 0;
    actors.run(weir::generate([&] { return shared; }) | weir::hop() | weir::buffer({.elements = 9})
               | weir::chunk(4) | weir::hop() | weir::expand() | weir::delay(1ms, {.elements = 5})
               | weir::take(12)
               | weir::for_each([&](const auto&) { most = std::max(most, shared.use_count()); }));
    REQUIRE(most > 20);
    REQUIRE(shared.use_count() == 1);
  });
}

TEST_CASE("an endless stream starves no actor, and can be cancelled") {
  const unsigned workers = GENERATE(1U, 2U, 16U);
  const weir::source<int> ones = weir::generate([] { return 1; });
  const std::vector<weir::source<int>> endless{
      ones,
      ones | weir::filter([](int) { return false; }),
      ones | weir::hop(),
      ones | weir::merge_map(4, [](int) { return weir::empty<int>(); }),
      ones | weir::map_async(4, [](int x) { return x; }),
      ones | weir::conflate() | weir::throttle(1, 1h),
      weir::failed<int>(std::runtime_error{"again"})
          | weir::retry({.attempts = weir::unlimited, .backoff = {}}),
  };
  weir::system actors{{.workers = workers}};
  const auto bystander = actors.spawn<echo>();
  for (const auto& numbers : endless) {
    std::atomic<unsigned> cancelled = 0;
    std::vector<weir::ref<runner::protocol>> runners;
    runners.reserve(workers + 1);
    for (unsigned each = 0; each < workers + 1; ++each) {
      runners.push_back(actors.spawn<runner>(
          numbers | weir::on_terminate([&](const auto& end) { cancelled += end.cancelled; })));
    }
    std::vector<weir::future<int>> answers;
    answers.reserve(runners.size());
    for (const auto& each : runners) {
      answers.push_back(each.ask(1, 60s));
    }
    for (auto& each : answers) {
      const int answer = each.get();
      CHECK(answer == 1);
    }
    CHECK(bystander.ask(2, 60s).get() == 2);
    for (const auto& each : runners) {
      each.stop();
    }
    for (const auto& each : runners) {
      each.stopped().get();
    }
    CHECK(cancelled == workers + 1);
  }
}

TEST_CASE("a kill switch thrown from another thread drains streams across real threads") {
  weir::system actors{{.workers = 4}};
  for (int round = 0; round < 20; ++round) {
    const weir::kill_switch stop;
    std::atomic<bool> flowing = false;
    const std::jthread thrower{[&] {
      flowing.wait(false);
      stop.drain();
    }};
    const auto tell_thrower = [&](int) { flowing = true, flowing.notify_one(); };
    int made = 0;
    const auto seen = actors.run(counted(made) | weir::until(stop) | weir::hop()
                                 | weir::peek(tell_thrower) | weir::hop() | weir::count());
    CHECK(seen == static_cast<std::size_t>(made));
  }
}
