// Times each feature at two sizes, ten times apart, to show any cost that grows with the size.

#include "support/harness.hpp"
#include "sweep.hpp"

#include <CLI/CLI.hpp>
#include <fmt/core.h>

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace bench::sweep {
namespace {

constexpr unsigned seconds_at_most = 30;

struct cost {
  double nanoseconds_each;
  long peak_kilobytes;

  auto operator<=>(const cost&) const = default;
};

/// In a process of its own, from its start to its end, so that tearing down counts too.
cost run_once(const feature& subject, number size) {
  std::fflush(stdout);
  const stopwatch watch;
  const pid_t child = ::fork();
  if (child == 0) {
    ::alarm(seconds_at_most);
    std::_Exit(weir::run({.log_events_per_second = 0}, [&](weir::context& ctx) -> weir::task<> {
      check(subject.name, co_await subject.run(ctx, size), size);
    }));
  }
  int status = 0;
  rusage used{};
  if (::wait4(child, &status, 0, &used) != child || status != 0) {
    throw std::runtime_error{fmt::format("failed at size {}, with wait status {}", size, status)};
  }
  return {1e9 / watch.per_second(size), used.ru_maxrss};
}

cost median(const feature& subject, number size, unsigned rounds) {
  std::vector<cost> costs(rounds);
  std::ranges::generate(costs, [&] { return run_once(subject, size); });
  std::ranges::sort(costs);
  return costs[rounds / 2];
}

bool report(const feature& subject, unsigned rounds) {
  try {
    const cost small = median(subject, subject.size, rounds);
    const cost large = median(subject, 10 * subject.size, rounds);
    fmt::print("{:<24}{:>10}{:>12.1f}{:>12.1f}{:>8.2f}{:>10}\n", subject.name, subject.size,
               small.nanoseconds_each, large.nanoseconds_each,
               large.nanoseconds_each / small.nanoseconds_each, large.peak_kilobytes / 1024);
    return true;
  } catch (const std::exception& failure) {
    fmt::print("{:<24}{}\n", subject.name, failure.what());
    return false;
  }
}

} // namespace
} // namespace bench::sweep

int main(int argc, char** argv) {
  using namespace bench::sweep;
  std::vector<std::string> prefixes;
  unsigned rounds = 3;
  CLI::App app{"Times each of Weir's features at two sizes.", "sweep"};
  app.add_option("PREFIX", prefixes, "Run only the features whose names begin with one of these");
  app.add_option("--rounds", rounds, "Give the median of this many")->check(CLI::PositiveNumber);
  CLI11_PARSE(app, argc, argv);

  features chosen;
  for (const auto group : {messages, waits, lives, operators, junctions, io, nodes}) {
    std::ranges::copy_if(group(), std::back_inserter(chosen), [&](const feature& each) {
      return prefixes.empty() || std::ranges::any_of(prefixes, [&](const std::string& prefix) {
               return each.name.starts_with(prefix);
             });
    });
  }
  if (chosen.empty()) {
    fmt::print(stderr, "sweep: no feature has such a name\n");
    return EXIT_FAILURE;
  }
  fmt::print("{:<24}{:>10}{:>12}{:>12}{:>8}{:>10}\n", "feature", "N", "ns at N", "ns at 10 N",
             "growth", "peak MB");
  const auto failed = [&](const feature& each) { return !report(each, rounds); };
  return std::ranges::count_if(chosen, failed) == 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
