#include "support/catch.hpp"

#include "weir/actors/detail/descriptor.hpp"
#include "weir/testkit.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <fstream>
#include <set>

namespace {

using namespace std::chrono_literals;
using weir::test::probe;
using weir::test::world;

/// Passes on each character after a delay.
struct courier {
  using protocol = weir::protocol<void(char)>;

  explicit courier(weir::receiver<char> next, weir::duration wait = {})
      : to{std::move(next)}, delay{wait} {}

  weir::task<> on(char letter) const {
    if (delay > 0s) {
      co_await weir::sleep(delay);
    }
    to.tell(letter);
  }

  weir::receiver<char> to;
  weir::duration delay;
};

/// The order in which two couriers deliver "ab" and "12".
std::string race(world& place) {
  probe<char> finish{place};
  for (const std::string_view load : {"ab", "12"}) {
    const auto runner = place.spawn<courier>(finish.ref());
    runner.tell(load[0]);
    runner.tell(load[1]);
  }
  const std::vector<char> order = finish.collect();
  return {order.begin(), order.end()};
}

std::string standard_error_of(const std::function<void()>& body) {
  const weir::detail::descriptor file{::memfd_create("stderr", 0)};
  const weir::detail::descriptor saved{::dup(STDERR_FILENO)};
  ::dup2(file.get(), STDERR_FILENO);
  body();
  ::dup2(saved.get(), STDERR_FILENO);
  std::string text;
  std::getline(std::ifstream{"/proc/self/fd/" + std::to_string(file.get())}, text, '\0');
  return text;
}

/// Sets WEIR_SEED for a scope.
struct chosen_seed {
  explicit chosen_seed(const char* seed) { ::setenv("WEIR_SEED", seed, 1); }
  chosen_seed(const chosen_seed&) = delete;
  ~chosen_seed() { ::unsetenv("WEIR_SEED"); }
};

} // namespace

TEST_CASE("virtual time moves only as far as the test waits") {
  world place;
  probe<char> door{place};
  place.spawn<courier>(door.ref(), 24h).tell('x');
  place.settle();
  CHECK(place.elapsed() == 0s);
  place.advance(23h);
  CHECK(door.collect().empty());
  CHECK(door.next(2h) == 'x');
  CHECK(place.elapsed() == 24h);
}

TEST_CASE("a wait that can never end fails instead of hanging") {
  world place;
  CHECK_THROWS_WITH(probe<char>{place}.ref().stopped().get(),
                    "this wait can never end: every actor is idle and no timer is set");
}

TEST_CASE("an actor may not move its world's clock") {
  world place;
  CHECK_THROWS_WITH(place.run([&](weir::context&) { place.advance(1s); }),
                    "an actor may not advance its world: use co_await weir::sleep");
}

TEST_CASE("a probe says what it waited for, and loses nothing by timing out") {
  world place;
  probe<char> door{place};
  place.spawn<courier>(door.ref(), 2s).tell('x');
  CHECK_THROWS_WITH(door.next(1s), "the probe got no char within 1s");
  CHECK(door.collect(1min) == std::vector{'x'});
  CHECK(door.collect().empty());
}

TEST_CASE("a probe takes move-only messages, and works on real threads") {
  weir::system actors{{.workers = 2}};
  probe<std::unique_ptr<int>> door{actors};
  door.ref().tell(std::make_unique<int>(7));
  CHECK(*door.next(weir::forever) == 7);
}

TEST_CASE("a seed fixes the interleaving and the random numbers") {
  const auto story = [](std::uint64_t seed) {
    world place{seed};
    const std::string order = race(place);
    return order + std::to_string(place.run([](weir::context&) { return weir::random(); }));
  };
  CHECK(story(1) == story(1));
  CHECK(story(1) != story(2));
}

TEST_CASE("explore reaches every order that the promises allow, and no other") {
  std::set<std::string> orders;
  weir::test::explore(300, [&](world& place) { orders.insert(race(place)); });
  CHECK(orders == std::set<std::string>{"ab12", "a1b2", "a12b", "1ab2", "1a2b", "12ab"});
}

TEST_CASE("explore stops at the seed that fails, and prints it") {
  std::uint64_t last = 0;
  const auto fails_third = [&](world& place) {
    last = place.seed();
    if (last == 3) {
      throw std::range_error{"found"};
    }
  };
  const std::string printed = standard_error_of(
      [&] { CHECK_THROWS_AS(weir::test::explore(10, fails_third), std::range_error); });
  CHECK(printed == "weir: failed with seed 3; WEIR_SEED=3 runs it again\n");
  CHECK(last == 3);
}

TEST_CASE("WEIR_SEED runs that seed alone") {
  std::vector<std::uint64_t> seeds;
  const auto note_seed = [&](world& place) { seeds.push_back(place.seed()); };
  {
    const chosen_seed seed{"77"};
    weir::test::explore(10, note_seed);
  }
  const chosen_seed seed{"7x"};
  CHECK_THROWS_WITH(weir::test::explore(10, note_seed),
                    "WEIR_SEED is \"7x\", but must be a whole number");
  CHECK(seeds == std::vector<std::uint64_t>{77});
}

TEST_CASE("an injected crash is a crash with that exception, ahead of the backlog") {
  world place;
  probe<char> door{place};
  const auto victim = place.spawn<courier>(door.ref());
  victim.tell('x');
  weir::test::inject_crash(victim, std::range_error{"bang"});
  CHECK(victim.stopped().get().cause().as<std::range_error>() != nullptr);
  CHECK(door.collect().empty());
}
