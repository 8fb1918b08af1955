#include "cpu_limit.hpp"

#include <sched.h>

#include <algorithm>
#include <fstream>
#include <string>
#include <thread>

namespace weir::detail {
namespace {

namespace fs = std::filesystem;

// Version 2 has "QUOTA PERIOD" in one file, with "max" for none. Version 1 has two, with -1.
std::optional<unsigned> quota_of(const fs::path& group) {
  long quota = 0;
  long period = 0;
  if (!(std::ifstream{group / "cpu.max"} >> quota >> period)) {
    std::ifstream{group / "cpu.cfs_quota_us"} >> quota;
    std::ifstream{group / "cpu.cfs_period_us"} >> period;
  }
  if (quota <= 0 || period <= 0) {
    return std::nullopt;
  }
  return static_cast<unsigned>((quota + period - 1) / period);
}

} // namespace

std::optional<unsigned> cgroup_cores(const fs::path& root) {
  std::optional<unsigned> tightest;
  std::ifstream memberships{root / "proc/self/cgroup"};
  std::string id;
  std::string controllers;
  std::string group;
  while (std::getline(memberships, id, ':') && std::getline(memberships, controllers, ':')
         && std::getline(memberships, group)) {
    if (!controllers.empty() && ("," + controllers + ",").find(",cpu,") == std::string::npos) {
      continue;
    }
    fs::path folder = root / "sys/fs/cgroup" / controllers;
    for (const fs::path& part : fs::path{group}) {
      folder /= part.relative_path();
      if (const auto quota = quota_of(folder)) {
        tightest = std::min(*quota, tightest.value_or(*quota));
      }
    }
  }
  return tightest;
}

unsigned usable_cores() {
  cpu_set_t allowed;
  // The call fails only on a machine with more cores than a cpu_set_t holds.
  const unsigned cores = ::sched_getaffinity(0, sizeof allowed, &allowed) == 0
                             ? static_cast<unsigned>(CPU_COUNT(&allowed))
                             : std::thread::hardware_concurrency();
  return std::max(1U, std::min(cores, cgroup_cores("/").value_or(cores)));
}

} // namespace weir::detail
