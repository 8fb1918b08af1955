#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace bench {

/// The system that the others are peers of. Each system is the program bench-NAME.
inline constexpr std::string_view subject = "weir";

enum class unit { ops_per_second, bytes };

struct peer {
  std::string_view name;
  /// Weir's figure over this peer's must reach this, or for bytes stay within it. 0 is no target.
  double target = 0;
  /// Replaces the workload's size, for a peer that would take minutes over it.
  std::uint64_t size = 0;
};

struct workload_spec {
  std::string_view name;
  std::uint64_t size;
  std::vector<peer> peers;
  bench::unit unit = unit::ops_per_second;
};

/// README.md defines each workload. A size keeps one run of the slowest peer to a few seconds.
inline const std::vector<workload_spec> all_workloads{
    {"pingpong", 5'000'000, {{"erlang", 6.5}, {"caf"}}},
    {"pairs", 6'400'000, {{"erlang", 10}, {"caf"}}},
    {"ring", 4'000'000, {{"erlang", 6.5}, {"caf"}}},
    {"fanin", 8'000'000, {{"erlang", 2}, {"caf"}}},
    {"skynet", 1'000'000, {{"caf", 10}, {"erlang"}}},
    {"ask", 1'000'000, {{"erlang", 6}, {"caf"}}},
    {"restart", 200'000, {{"erlang", 2}}},
    {"idle", 500'000, {{"caf", 1.0 / 3}, {"erlang"}}, unit::bytes},
    {"fused", 20'000'000, {{"loop", 0.9}, {"rxjava"}}},
    {"async", 20'000'000, {{"rxjava", 10}, {"jdk"}}},
    {"remote-stream", 10'000'000, {{"grpc-batched", 0.7}, {.name = "grpc", .size = 200'000}}},
};

} // namespace bench
