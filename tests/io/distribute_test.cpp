#include "support.hpp"

#include <weir/streams/distribute.hpp>
#include <weir/streams/flat_map.hpp>
#include <weir/streams/map_async.hpp>
#include <weir/streams/sinks.hpp>
#include <weir/streams/slices.hpp>
#include <weir/streams/sources.hpp>
#include <weir/streams/steps.hpp>

#include <numeric>
#include <thread>

namespace io_test {
namespace {

using weir::duration;
using weir::errc;
using weir::test::world;
using worker = weir::flow<int, int>;
using crew = weir::workers<int, int>;
using numbers = weir::source<int>;

/// Gives each element back after `delay`, and after `see`, which may throw.
worker taking(duration delay, std::function<void(int)> see = [](int) {}) {
  return weir::map_async(1, [=](int element) -> weir::task<int> {
    co_await weir::sleep(delay);
    see(element);
    co_return element;
  });
}

worker instant(std::function<void(int)> see = [](int) {}) {
  return weir::map([see = std::move(see)](int element) { return see(element), element; });
}

/// Gives nothing until it has `size` elements, or its input ends.
struct hoarding {
  using value_type = int;

  template <class Emit>
  weir::progress pull(std::size_t demand, Emit&& emit) {
    if (!giving) {
      const auto state = upstream.pull(size - held.size(), [&](int&& element) {
        held.push_back(element);
        return true;
      });
      ended = state == weir::progress::done;
      giving = ended || held.size() == size;
      return giving ? weir::progress::ready : state;
    }
    for (bool more = true; more && demand > 0 && !held.empty(); --demand) {
      more = emit(int{held.front()});
      held.pop_front();
    }
    giving = !held.empty();
    return ended && !giving ? weir::progress::done : weir::progress::ready;
  }

  weir::any_stage<int> upstream;
  std::size_t size;
  std::deque<int> held{};
  bool giving = false;
  bool ended = false;
};

worker in_batches(std::size_t size) {
  return weir::stage_operation([size](weir::any_stage<int> upstream, weir::run_scope&) {
    return hoarding{std::move(upstream), size};
  });
}

crew crew_of(const std::vector<worker>& all) {
  const crew set;
  char name = 'a';
  for (const worker& each : all) {
    set.add({name++}, each);
  }
  return set;
}

std::vector<int> up_to(int count) {
  std::vector<int> all(static_cast<std::size_t>(count));
  std::iota(all.begin(), all.end(), 0);
  return all;
}

numbers spread(int count, const crew& set, const weir::distribute_options& options = {},
               const worker& before = instant()) {
  return weir::range(0, count) | before | weir::distribute(set, options);
}

outcome<int> results(weir::system& system, const numbers& source) {
  outcome<int> got;
  got.failure = weir::detail::guarded([&] {
    system.run(source | weir::for_each([&](int each) { got.elements.push_back(each); }));
  });
  return got;
}

void check_all_arrive(weir::system& system, const numbers& source, int count) {
  const auto got = results(system, source);
  REQUIRE(got.message() == "");
  REQUIRE(got.elements == up_to(count));
}

void fail_one_in(std::uint64_t chances) {
  if (weir::random() % chances == 0) {
    throw std::runtime_error{"bad luck"};
  }
}

TEST_CASE("equal workers get equal shares, and work at the same time") {
  world world;
  std::array<int, 2> done{};
  const auto set =
      crew_of({taking(1s, [&](int) { ++done[0]; }), taking(1s, [&](int) { ++done[1]; })});
  check_all_arrive(world, spread(100, set), 100);
  CHECK(std::abs(done[0] - done[1]) <= 2);
  CHECK(world.elapsed() <= 52s);
}

TEST_CASE("a slow worker gets less, and its flow is not run over and over") {
  world world;
  int slow = 0;
  int runs = 0;
  const worker counted = weir::operation{[&](numbers input) { return ++runs, input; }};
  const auto set =
      crew_of({counted | weir::hop() | taking(5s, [&](int) { ++slow; }), taking(500ms)});
  check_all_arrive(world, spread(1100, set), 1100);
  CHECK((slow > 50 && slow < 150));
  CHECK(runs <= 5);
}

TEST_CASE("workers may be added, replaced and removed in the middle of a stream") {
  weir::test::explore(20, [](world& world) {
    const crew set;
    std::map<std::string, int> done;
    const auto named = [&](const char* name) {
      return taking(1ms, [&, name](int) { ++done[name]; });
    };
    const auto change = [&](int element) {
      element == 100 ? set.add("b", named("added")) : void();
      element == 400 ? set.remove("a") : void();
      element == 700 ? set.add("b", named("replacement")) : void();
    };
    set.add("a", named("first"));
    const weir::distribute_options strict{.attempts = 1};
    check_all_arrive(world, spread(2000, set, strict) | instant(change), 2000);
    CHECK(done.size() == 3);
    CHECK(done["first"] < 700);
    CHECK(done["replacement"] > 1000);
  });
}

TEST_CASE("each result comes exactly once and in order, whatever the faults") {
  weir::test::explore(60, [](world& world) {
    int losses = 0;
    const auto flaky = [](int) { fail_one_in(40); };
    const auto set = crew_of({instant(flaky), taking(3ms, flaky), taking(1ms) | weir::take(7),
                              in_batches(3) | instant(flaky)});
    const auto count_loss = [&](const std::string&, const weir::error&) { ++losses; };
    check_all_arrive(world, spread(300, set, {.on_loss = count_loss}), 300);
    CHECK(losses > 0);
  });
}

TEST_CASE("results survive faults and changes of the set from another thread") {
  weir::system system{quiet};
  const auto flaky = instant([](int) { fail_one_in(5000); });
  const auto set = crew_of({flaky, flaky});
  const std::jthread meddler{[&](const std::stop_token& stop) {
    for (int round = 0; round < 2000 && !stop.stop_requested(); ++round) {
      round % 2 == 0 ? set.add("c", flaky) : set.remove("c");
      std::this_thread::yield();
    }
  }};
  check_all_arrive(system, spread(30'000, set, {.backoff = {}}), 30'000);
}

TEST_CASE("a poison element fails the stream by its number, after all the results before it") {
  weir::test::explore(40, [](world& world) {
    const auto poison = [](int element) {
      if (element == 41) {
        throw std::domain_error{"cannot digest"};
      }
    };
    const auto got = results(world, spread(500, crew_of({instant(poison), taking(2s, poison),
                                                         in_batches(4) | instant(poison)})));
    REQUIRE(got.failed_with(errc::crashed));
    CHECK(got.elements == up_to(41));
    CHECK_THAT(got.message(), ContainsSubstring("element 42 of the stream made a worker fail 5 "));
    CHECK(got.failure->as<std::domain_error>() != nullptr);
  });
}

TEST_CASE("workers that fail at everything do not get an element blamed while another works") {
  weir::test::explore(20, [](world& world) {
    const auto broken = instant([](int) { fail_one_in(1); });
    check_all_arrive(world, spread(30, crew_of({broken, broken, taking(10s)})), 30);
    CHECK(results(world, spread(30, crew_of({broken, broken}))).failed_with(errc::crashed));
  });
}

TEST_CASE("a stuck worker's elements go to another") {
  world world;
  std::string lost;
  const auto note = [&](const std::string& name, const weir::error& cause) {
    lost = name + ": " + cause.what();
  };
  check_all_arrive(world, spread(50, crew_of({taking(24h), taking(1s)}), {.on_loss = note}), 50);
  CHECK_THAT(lost, ContainsSubstring("a: no result within"));
  CHECK(world.elapsed() < 1h);
}

TEST_CASE("with no workers a stream waits for one, and fails when its patience ends") {
  world world;
  const crew set;
  check_all_arrive(world, spread(0, set), 0);
  const auto got = results(world, spread(3, set));
  CHECK(got.failed_with(errc::unreachable));
  CHECK_THAT(got.message(), ContainsSubstring("no worker has taken an element for 30"));
  CHECK(world.elapsed() == 30s);

  world.run([&](weir::context& ctx) { ctx.after(29s, [&] { set.add("late", instant()); }); });
  check_all_arrive(world, spread(3, set), 3);
  CHECK_THROWS_AS(weir::distribute(set, {.attempts = 0}), weir::error);
}

TEST_CASE("a consumer slower than every time limit does not fail the stream") {
  weir::test::explore(20, [](world& world) {
    const auto set = crew_of({instant() | weir::take(3)});
    check_all_arrive(world, spread(20, set) | taking(1h), 20);
  });
}

TEST_CASE("a worker that batches is given whole batches, and the last one is flushed") {
  weir::test::explore(5, [](world& world) {
    check_all_arrive(world, spread(20'001, crew_of({in_batches(100), in_batches(64)})), 20'001);
    CHECK(world.elapsed() < 20s);
    check_all_arrive(world, spread(3000, crew_of({in_batches(SIZE_MAX)})), 3000);
  });
}

TEST_CASE("a worker that gives too few or too many results fails the stream") {
  world world;
  const worker drops = weir::filter([](int element) { return element != 3; });
  const worker doubles =
      weir::concat_map([](int element) { return weir::values(element, element); });
  CHECK_THAT(results(world, spread(10, crew_of({drops}))).message(),
             ContainsSubstring("worker a gave fewer results"));
  CHECK_THAT(results(world, spread(10, crew_of({doubles}))).message(),
             ContainsSubstring("more results"));
}

TEST_CASE("upstream's failure comes after the results of its elements") {
  world world;
  const auto fails = instant([](int element) { element == 50 ? fail_one_in(1) : void(); });
  const auto got = results(world, spread(99, crew_of({taking(1s), instant()}), {}, fails));
  CHECK(got.elements == up_to(50));
  CHECK(got.message() == "bad luck");
}

TEST_CASE("reading ahead is bounded in elements, and in the bytes of elements and results") {
  // Element 0 never finishes, so nothing leaves.
  const auto read_ahead = [](std::size_t element_bytes, std::size_t result_bytes) {
    struct load {
      [[nodiscard]] std::size_t byte_size() const { return bytes; }
      int number;
      std::size_t bytes;
    };
    world world;
    const weir::workers<load, load> set;
    for (const char* name : {"a", "b"}) {
      set.add(name, weir::map_async(1, [=](load each) -> weir::task<load> {
                co_await weir::sleep(each.number == 0 ? 1h : 0h);
                co_return load{each.number, result_bytes};
              }));
    }
    int made = 0;
    const auto endless = weir::generate([&] { return load{made++, element_bytes}; });
    CHECK(failure_of(world, weir::timeout(1min, endless | weir::distribute(set) | weir::count()))
              .code()
          == errc::timeout);
    return made;
  };
  CHECK(read_ahead(8, 8) == 2 * 2048);
  CHECK(read_ahead(mib, mib) <= 8);
  CHECK(read_ahead(8, mib) <= 32);
}

TEST_CASE("cancelling stops every worker") {
  weir::test::explore(20, [](world& world) {
    const auto alive = std::make_shared<int>();
    const auto set = crew_of({taking(1ms, [alive](int) {}), taking(1s, [alive](int) {})});
    const long at_rest = alive.use_count();
    check_all_arrive(world, spread(INT_MAX, set) | weir::take(10), 10);
    world.settle();
    CHECK(alive.use_count() == at_rest);
  });
}

} // namespace
} // namespace io_test
