#include "cast.hpp"
#include "engine/cpu_limit.hpp"

#include "weir/actors/detail/supervised.hpp"

#include <spdlog/sinks/ostream_sink.h>
#include <spdlog/spdlog.h>

#include <sched.h>

#include <fstream>
#include <random>
#include <set>
#include <thread>

// The parts that work without an actor, or nearly.
namespace cast {
namespace {

namespace fs = std::filesystem;
using files = std::vector<std::pair<fs::path, std::string>>;

/// The quota in whole cores of a machine with these files, or 0 for none.
unsigned quota_given(const std::string& memberships, files below_cgroup) {
  std::string root = fs::temp_directory_path() / "weir-XXXXXX";
  REQUIRE(::mkdtemp(root.data()) != nullptr);
  const on_exit cleanup{[&] { fs::remove_all(root); }};
  for (auto& [path, text] : below_cgroup) {
    path = "sys/fs/cgroup" / path;
  }
  below_cgroup.emplace_back("proc/self/cgroup", memberships);
  for (const auto& [path, text] : below_cgroup) {
    fs::create_directories((root / path).parent_path());
    std::ofstream{root / path} << text << '\n';
  }
  return weir::detail::cgroup_cores(root).value_or(0);
}

} // namespace

TEST_CASE("the tightest cgroup quota counts, rounded up to whole cores") {
  CHECK(quota_given("0::/", {{"cpu.max", "150000 100000"}}) == 2);
  CHECK(quota_given("0::/a/b", {{"a/cpu.max", "300000 100000"}, {"a/b/cpu.max", "max 100000"}})
        == 3);
  CHECK(quota_given("0::/a/b", {{"a/cpu.max", "800000 100000"}, {"a/b/cpu.max", "1000 100000"}})
        == 1);
  CHECK(quota_given("5:cpuset:/x\n4:cpu,cpuacct:/job",
                    {{"cpuset/x/cpu.max", "100000 100000"},
                     {"cpu,cpuacct/job/cpu.cfs_quota_us", "400000"},
                     {"cpu,cpuacct/job/cpu.cfs_period_us", "100000"}})
        == 4);
}

TEST_CASE("a missing, unlimited or unreadable cgroup quota is no limit") {
  CHECK(quota_given("", {}) == 0);
  CHECK(quota_given("0::/", {{"cpu.max", "max 100000"}}) == 0);
  CHECK(quota_given("0::/", {{"cpu.max", "100000 0"}}) == 0);
  CHECK(quota_given("0::/", {{"cpu.max", "nonsense"}}) == 0);
  CHECK(
      quota_given("1:cpu:/", {{"cpu/cpu.cfs_quota_us", "-1"}, {"cpu/cpu.cfs_period_us", "100000"}})
      == 0);
}

TEST_CASE("the affinity mask limits the usable cores") {
  unsigned cores = 0;
  std::jthread{[&] {
    cpu_set_t one{};
    CPU_SET(static_cast<std::size_t>(::sched_getcpu()), &one);
    ::sched_setaffinity(0, sizeof one, &one);
    cores = weir::detail::usable_cores();
  }}.join();
  CHECK(cores == 1);
}

TEST_CASE("the deadline heap agrees with a sorted set through any puts, moves and removals") {
  using weir::detail::deadline_entry;
  std::mt19937 dice{GENERATE(range(1U, 21U))};
  weir::detail::deadline_heap heap;
  std::array<deadline_entry, 40> entries;
  std::set<std::tuple<weir::time_point, int, deadline_entry*>> model;
  for (int step = 0; step < 1000; ++step) {
    deadline_entry* chosen =
        dice() % 4 == 0 && !model.empty() ? heap.first() : &entries.at(dice() % entries.size());
    std::erase_if(model, [&](const auto& each) { return std::get<2>(each) == chosen; });
    if (const weir::time_point due{1s * (dice() % 20)}; dice() % 3 != 0) {
      heap.put(*chosen, due);
      model.emplace(due, step, chosen);
    } else {
      heap.remove(*chosen);
    }
    REQUIRE(heap.first() == (model.empty() ? nullptr : std::get<2>(*model.begin())));
  }
}

TEST_CASE("a backoff doubles up to its cap, and jitter only shortens it") {
  const weir::backoff policy{.first = 1s, .longest = 5s, .jitter = 0.5};
  CHECK(policy.delay(1, 0) == 1s);
  CHECK(policy.delay(3, 0) == 4s);
  CHECK(policy.delay(UINT64_MAX, 0) == 5s);
  CHECK(policy.delay(3, UINT64_MAX / 2 + 1) == 3s);
  CHECK(weir::backoff{}.delay(UINT64_MAX, 0) == 0s);
}

TEST_CASE("durations read as people write them, and never overflow") {
  CHECK(weir::to_string(200ms) == "200ms");
  CHECK(weir::to_string(1500ms) == "1.5s");
  CHECK(weir::to_string(weir::forever) == "forever");
  CHECK(weir::later(weir::time_point{1h}, weir::forever) == weir::never);
}

TEST_CASE("the log keeps to its rate for each kind of event, and says how much it left out") {
  std::ostringstream written;
  const auto logger = std::make_shared<spdlog::logger>(
      "weir", std::make_shared<spdlog::sinks::ostream_sink_mt>(written));
  logger->set_pattern("%v");
  spdlog::register_logger(logger);
  const on_exit cleanup{[] { spdlog::drop("weir"); }};

  weir::test::world world{1, {.log_events_per_second = 2}};
  const auto gone = world.spawn<puppet>({.name = "gone"});
  gone.stop();
  world.settle();
  for (int each = 0; each < 5; ++each) {
    gone.tell(note{});
  }
  const auto doomed = world.spawn<puppet>({.name = "doomed"});
  weir::detail::inject_crash(doomed.endpoint(), {weir::errc::failed, "alas"});
  world.advance(1s);
  gone.tell(note{});

  const std::string line = "dead letter: gone did not take cast::note: it has stopped\n";
  CHECK(written.str()
        == line + line + "doomed crashed: alas; stopped\n"
               + "3 more events were not logged: the limit is 2 of a kind a second\n" + line);
  CHECK(world.dead_letters() == 6);
}

} // namespace cast
