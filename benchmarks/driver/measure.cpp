#include "driver/measure.hpp"

#include "support/child_process.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <chrono>
#include <cstdlib>
#include <filesystem>
#include <stdexcept>

namespace bench {
namespace {

using namespace std::chrono_literals;

// Short workloads are the noisiest, and can afford more rounds.
constexpr int min_rounds = 3;
constexpr int max_rounds = 9;
constexpr auto time_for_more_rounds = 12s;

std::string program_of(std::string_view system) {
  return std::filesystem::read_symlink("/proc/self/exe")
      .replace_filename(fmt::format("bench-{}", system));
}

std::vector<peer> contenders(const workload_spec& workload) {
  std::vector<peer> all{{subject}};
  all.insert(all.end(), workload.peers.begin(), workload.peers.end());
  return all;
}

installation probe(std::string_view system) {
  const auto program = program_of(system);
  if (!std::filesystem::exists(program))
    return {.description = program + " has not been built"};
  child_process child{{program, "--version"}};
  auto description = child.read_line();
  return {.present = child.succeeds(), .description = std::move(description)};
}

double run_once(const workload_spec& workload, const peer& system) {
  const auto size = std::to_string(system.size != 0 ? system.size : workload.size);
  const auto program = program_of(system.name);
  try {
    child_process child{{program, std::string{workload.name}, size}};
    const auto output = child.read_line();
    const double figure = std::strtod(output.c_str(), nullptr);
    if (!child.succeeds() || !(figure > 0))
      throw std::runtime_error{output.empty() ? "it failed" : "it failed, printing " + output};
    return figure;
  } catch (const std::exception& error) {
    throw std::runtime_error{
        fmt::format("{} {} {}: {}", program, workload.name, size, error.what())};
  }
}

} // namespace

installations find_systems(std::span<const workload_spec> workloads) {
  installations found;
  for (const auto& workload : workloads)
    for (const auto& system : contenders(workload))
      if (!found.contains(system.name))
        found[system.name] = probe(system.name);
  return found;
}

figures measure(const workload_spec& workload, const installations& systems) {
  const auto deadline = std::chrono::steady_clock::now() + time_for_more_rounds;
  const auto enough = [&](int rounds) {
    const bool has_middle = rounds % 2 == 1;
    return rounds >= min_rounds && has_middle
           && (rounds >= max_rounds || std::chrono::steady_clock::now() > deadline);
  };

  // Systems take turns, so that a busy spell on the machine slows them all.
  std::map<std::string_view, std::vector<double>> runs;
  for (int rounds = 0; !enough(rounds); ++rounds)
    for (const auto& system : contenders(workload))
      if (systems.at(system.name).present)
        runs[system.name].push_back(run_once(workload, system));

  figures medians;
  for (auto& [system, values] : runs) {
    std::ranges::sort(values);
    medians[system] = values[values.size() / 2];
  }
  return medians;
}

} // namespace bench
