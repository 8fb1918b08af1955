#include "driver/chart.hpp"
#include "driver/measure.hpp"
#include "driver/report.hpp"

#include <CLI/CLI.hpp>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <ranges>

namespace bench {
namespace {

std::string known_names() {
  return fmt::to_string(
      fmt::join(all_workloads | std::views::transform(&workload_spec::name), ", "));
}

std::vector<workload_spec> choose(const std::vector<std::string>& names) {
  std::vector<workload_spec> chosen;
  for (const auto& name : names) {
    const auto found = std::ranges::find(all_workloads, name, &workload_spec::name);
    if (found == all_workloads.end())
      throw std::runtime_error{
          fmt::format("unknown workload \"{}\"; choose from {}", name, known_names())};
    chosen.push_back(*found);
  }
  return chosen.empty() ? all_workloads : chosen;
}

// A missed target is a result. Only a run that fails is an error, and the others still go ahead.
bool run_all(const std::vector<workload_spec>& workloads, bool json, chart& drawn) {
  const auto systems = find_systems(workloads);
  print_systems(json ? stderr : stdout, systems);
  if (!json)
    print_table_heading();

  bool all_ran = true;
  for (const auto& workload : workloads) {
    std::fflush(stdout);
    try {
      const figures measured = measure(workload, systems);
      (json ? print_json : print_table_rows)(workload, measured);
      drawn.add(workload, measured);
    } catch (const std::exception& error) {
      fmt::print(stderr, "bench: {}\n", error.what());
      all_ran = false;
    }
  }
  return all_ran;
}

} // namespace
} // namespace bench

int main(int argc, char** argv) {
  std::vector<std::string> names;
  bool json = false;
  std::string chart_file;
  CLI::App app{"Measures Weir beside its peers.", "bench"};
  app.add_option("NAME", names, "Workloads to run, by default all: " + bench::known_names());
  app.add_flag("--json", json, "Print a line of JSON for each workload and system");
  app.add_option("--chart", chart_file, "Also draw the ratios, into this SVG file");
  CLI11_PARSE(app, argc, argv);

  try {
    bench::chart drawn;
    const bool all_ran = bench::run_all(bench::choose(names), json, drawn);
    if (!chart_file.empty())
      drawn.write_svg(chart_file);
    return all_ran ? EXIT_SUCCESS : EXIT_FAILURE;
  } catch (const std::exception& error) {
    fmt::print(stderr, "bench: {}\n", error.what());
    return EXIT_FAILURE;
  }
}
