#include "stores.hpp"
#include "trial.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>

#include <unistd.h>

namespace soak {
namespace {

using namespace std::chrono_literals;
using std::chrono::steady_clock;

/// In a shorter run, the nodes are still warming up after the first quarter.
constexpr auto shortest_for_flatness = 10min;

/// Loopback addresses of this process's own, where no one takes the port of a node that is down.
std::string own_network() {
  return fmt::format("127.{}.{}.", 1 + ::getpid() / 256 % 254, ::getpid() % 256);
}

/// Adds a member of the JSON line for each survivor.
void judge_survivors(const trial& run, bool must_be_flat, strings& figures, strings& violations) {
  for (std::size_t node = 0; node < trial::survivors; ++node) {
    const trend found{run.samples[node]};
    strings fields;
    for (std::size_t each = 0; each < resources.size(); ++each) {
      fields.push_back(fmt::format(R"("{}": [{:.0f}, {:.0f}])", resources[each].name,
                                   found.early[each], found.late[each]));
    }
    for (const auto& [kind, count] : run.done[node]) {
      fields.push_back(fmt::format(R"("{}": {:.0f})", kind, count));
    }
    figures.push_back(fmt::format(R"("{}": {{{}}})", node_names[node], fmt::join(fields, ", ")));
    for (const std::string& each : must_be_flat ? found.leaks() : strings{}) {
      violations.push_back(fmt::format("on {}, {}", node_names[node], each));
    }
  }
}

/// Gives the violations, and adds to the members of the JSON line.
strings run_soak(const layout& places, std::chrono::seconds length, std::uint64_t seed,
                 strings& figures) {
  strings violations;
  const auto end = steady_clock::now() + length;
  trial run{places, seed};
  try {
    run.await_progress();
    run.watch(4s);
    do {
      run.strike();
      run.await_progress();
      run.watch(8s);
    } while (steady_clock::now() < end);
    run.finish();

    const audit found = audit_stores(places);
    violations = found.lost;
    const bool must_be_flat = length >= shortest_for_flatness;
    figures.push_back(fmt::format(R"("acknowledged": {}, "lost": {}, "flatness_judged": {})",
                                  found.acknowledged, found.lost.size(), must_be_flat));
    judge_survivors(run, must_be_flat, figures, violations);
  } catch (const std::exception& failure) {
    violations.emplace_back(failure.what());
  }
  figures.push_back(fmt::format(R"("faults": {}, "recovery_seconds_max": {:.1f})", run.faults,
                                run.longest_recovery.count()));
  return violations;
}

} // namespace
} // namespace soak

int main(int argc, char** argv) try {
  unsigned seconds = 1800;
  std::uint64_t seed = std::random_device{}();
  bool keep = false;
  CLI::App app{"Keeps three nodes under load and faults, and checks for leaks, losses and hangs"};
  app.add_option("--seconds", seconds, "How long faults go on")->capture_default_str();
  app.add_option("--seed", seed, "Chooses the faults; random by default");
  app.add_flag("--keep", keep, "Keep the logs and the samples even if there is no violation");
  CLI11_PARSE(app, argc, argv);

  const support::scratch_folder folder;
  soak::strings figures;
  const soak::strings violations = soak::run_soak({soak::own_network(), folder.path()},
                                                  std::chrono::seconds{seconds}, seed, figures);
  for (std::size_t each = 0; each < std::min<std::size_t>(violations.size(), 20); ++each) {
    fmt::print(stderr, "violation: {}\n", violations[each]);
  }
  if (keep || !violations.empty()) {
    const std::string kept = folder.path().string() + "-soak";
    std::filesystem::rename(folder.path(), kept);
    fmt::print(stderr, "the logs and samples are in {}\n", kept);
  }
  fmt::print("{{\"seed\": {}, \"seconds\": {}, \"violations\": {}, {}}}\n", seed, seconds,
             violations.size(), fmt::join(figures, ", "));
  return violations.empty() ? 0 : 1;
} catch (const std::exception& failure) {
  fmt::print(stderr, "soak: {}\n", failure.what());
  return 2;
}
