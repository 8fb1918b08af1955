#include "support/catch.hpp"
#include "verdict.hpp"

namespace soak {
namespace {

/// Half an hour of a process that warms up, wavers, and has a spike now and then.
std::vector<sample> steady_run() {
  std::vector<sample> samples;
  for (int second = 0; second < 1800; ++second) {
    const double scale = std::min(second / 300.0, 1.0) * (second % 20 == 0 ? 3 : 1);
    const double waver = second % 3;
    samples.push_back(
        {40'000 * scale + 500 * waver, 9000 * scale + 300 * waver, 16 * scale, 25 * scale + waver});
  }
  return samples;
}

TEST_CASE("a warm-up and spikes are not leaks") {
  CHECK(trend{steady_run()}.leaks().empty());
}

TEST_CASE("a slow leak of any one resource is found") {
  const sample leaked_each_minute{400, 100, 0.25, 0.35};
  const auto which = GENERATE(range(std::size_t{0}, resources.size()));
  std::vector<sample> samples = steady_run();
  for (std::size_t second = 0; second < samples.size(); ++second) {
    samples[second][which] += leaked_each_minute[which] * static_cast<double>(second) / 60;
  }
  const strings found = trend{samples}.leaks();
  REQUIRE(found.size() == 1);
  CHECK(found[0].starts_with(resources[which].name));
}

TEST_CASE("a run with too few samples is not called flat") {
  CHECK_THROWS(trend{std::vector<sample>(3)});
}

TEST_CASE("a lost or torn note is found, and a repeated or unacknowledged one is allowed") {
  CHECK(missing({"(a 1)", "(a 2)"}, {"(a 2)", "(a 3)", "(a 1)", "(a 2)"}).empty());
  CHECK(missing({"(a 1)", "(a 2)", "(a 3)"}, {"(a 1)", "(a 1)", "(a 3"})
        == strings{"(a 2)", "(a 3)"});
}

TEST_CASE("work that has stopped or vanished is found") {
  CHECK(stalled({{"asks", 5}, {"tcp", 5}, {"timers", 0}}, {{"asks", 5}, {"timers", 1}})
        == strings{"asks", "tcp"});
}

} // namespace
} // namespace soak
