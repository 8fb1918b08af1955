#include "support/harness.hpp"

#include <fmt/core.h>

#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <span>
#include <stdexcept>

namespace bench {
namespace {

template <class Number>
Number parse_positive(std::string_view what, std::string_view text) {
  Number number = 0;
  const auto [end, error] = std::from_chars(text.begin(), text.end(), number);
  if (error != std::errc{} || end != text.end() || number == 0)
    throw std::runtime_error{fmt::format("{} must be a positive number, not \"{}\"", what, text)};
  return number;
}

void dispatch(std::span<const std::string_view> args, std::span<const workload> workloads) {
  const bool serving = args.size() == 3 && args[2] == "--serve";
  if (args.size() != 2 && !serving)
    throw std::runtime_error{"expected WORKLOAD SIZE, or --version"};
  const auto chosen = std::ranges::find(workloads, args[0], &workload::name);
  if (chosen == workloads.end() || (serving && !chosen->serve))
    throw std::runtime_error{fmt::format("no workload \"{}\" here", args[0])};
  const auto size = parse_positive<std::uint64_t>("SIZE", args[1]);

  if (serving)
    return chosen->serve(size);
  if (chosen->warm_up && size >= 10)
    chosen->run(size / 10);
  fmt::print("{:.0f}\n", chosen->run(size));
}

// The xor and the filter see only the low byte, which repeats every 256 elements, so each of those
// 256 classes is an arithmetic series.
std::uint64_t sum_by_series(std::uint64_t n, bool filtered) {
  constexpr std::uint64_t period = 256;
  constexpr std::uint64_t step = mix(period) - mix(0);
  std::uint64_t sum = 0;
  for (std::uint64_t first = 0; first < std::min(n, period); ++first) {
    const auto terms = (n - first + period - 1) / period;
    if (!filtered || keep(mix(first)))
      sum += terms * mix(first) + step * sum_below(terms);
  }
  return sum;
}

} // namespace

int run(int argc, char** argv, std::string_view version,
        std::initializer_list<workload> workloads) {
  const std::vector<std::string_view> args(argv + 1, argv + argc);
  try {
    if (args.size() == 1 && args[0] == "--version")
      fmt::print("{}\n", version);
    else
      dispatch(args, workloads);
    return EXIT_SUCCESS;
  } catch (const std::exception& error) {
    fmt::print(stderr, "{}: {}\n", argv[0], error.what());
    return EXIT_FAILURE;
  }
}

void check(std::string_view what, std::uint64_t actual, std::uint64_t expected) {
  if (actual == expected)
    return;
  fmt::print(stderr, "wrong result: {} is {}, but should be {}\n", what, actual, expected);
  std::_Exit(EXIT_FAILURE);
}

double resident_bytes() {
  double mapped_pages = 0;
  double resident_pages = 0;
  if (!(std::ifstream{"/proc/self/statm"} >> mapped_pages >> resident_pages))
    throw std::runtime_error{"cannot read /proc/self/statm"};
  return resident_pages * static_cast<double>(sysconf(_SC_PAGESIZE));
}

server_process::server_process(std::string_view name, std::uint64_t size)
    : child_{{"/proc/self/exe", std::string{name}, std::to_string(size), "--serve"}},
      port_{parse_positive<std::uint16_t>("the server's port", child_.read_line())} {
}

void serve_on(std::uint16_t port) {
  fmt::print("{}\n", port);
  std::fflush(stdout);
  // The client never writes, so this returns when its end closes, however it came to.
  std::getchar();
}

std::uint64_t sum_mixed(std::uint64_t n) {
  return sum_by_series(n, false);
}

std::uint64_t sum_mixed_and_kept(std::uint64_t n) {
  return sum_by_series(n, true);
}

} // namespace bench
