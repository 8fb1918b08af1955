#include "driver/report.hpp"

#include <fmt/core.h>

#include <utility>

namespace bench {
namespace {

struct row {
  std::string_view workload;
  std::string own_figure;
  std::string_view peer;
  std::string peer_figure;
  std::string ratio;
  std::string target;
  std::string_view verdict;
};

void print(const row& cells) {
  auto line =
      fmt::format("{:<14}{:>13}  {:<13}{:>13}{:>9}{:>9}  {}", cells.workload, cells.own_figure,
                  cells.peer, cells.peer_figure, cells.ratio, cells.target, cells.verdict);
  line.erase(line.find_last_not_of(' ') + 1);
  fmt::print("{}\n", line);
}

std::string_view name_of(unit in) {
  return in == unit::ops_per_second ? "ops/s" : in == unit::bytes ? "bytes" : "us";
}

std::string figure_of(std::string_view system, const figures& measured, unit in) {
  if (!measured.contains(system))
    return "missing";
  const double figure = measured.at(system);
  if (in != unit::ops_per_second)
    return fmt::format("{:.0f} {}", figure, name_of(in));
  return figure < 1e5 ? fmt::format("{:.1f} k/s", figure / 1e3)
                      : fmt::format("{:.2f} M/s", figure / 1e6);
}

} // namespace

void print_systems(std::FILE* out, const installations& systems) {
  for (const auto& [name, system] : systems)
    fmt::print(out, "{:<14}{}{}\n", name, system.present ? "" : "missing: ", system.description);
}

void print_table_heading() {
  fmt::print("\n");
  print({"workload", std::string{subject}, "peer", "", "ratio", "target", ""});
}

void print_table_rows(const workload_spec& workload, const figures& measured) {
  const bool less_is_better = workload.unit != unit::ops_per_second;
  row cells{.workload = workload.name, .own_figure = figure_of(subject, measured, workload.unit)};
  if (workload.peers.empty())
    print(cells);
  for (const auto& other : workload.peers) {
    cells.peer = other.name;
    cells.peer_figure = figure_of(other.name, measured, workload.unit);
    if (other.target != 0)
      cells.target = fmt::format("{} {:.2g}", less_is_better ? "<=" : ">=", other.target);
    if (measured.contains(subject) && measured.contains(other.name)) {
      const double ratio = measured.at(subject) / measured.at(other.name);
      const bool met = less_is_better ? ratio <= other.target : ratio >= other.target;
      cells.ratio = fmt::format("{:.2f}", ratio);
      if (other.target != 0)
        cells.verdict = met ? "met" : "missed";
    }
    print(std::exchange(cells, {}));
  }
}

void print_json(const workload_spec& workload, const figures& measured) {
  for (const auto& [system, figure] : measured)
    fmt::print(R"({{"workload": "{}", "system": "{}", "value": {:.0f}, "unit": "{}"}}{})",
               workload.name, system, figure, name_of(workload.unit), '\n');
}

} // namespace bench
