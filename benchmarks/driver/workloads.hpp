#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

namespace bench {

/// The system that the others are peers of. Each system is the program bench-NAME.
inline constexpr std::string_view subject = "weir";

enum class unit { ops_per_second, bytes, microseconds };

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
    {"pingpong", 5'000'000, {{"erlang", 6.5}, {"caf"}, {"weir-metrics"}}},
    {"pairs", 6'400'000, {{"erlang", 10}, {"caf"}}},
    {"ring", 4'000'000, {{"erlang", 6.5}, {"caf"}}},
    {"fanin", 8'000'000, {{"erlang", 2}, {"caf"}}},
    {"skynet", 1'000'000, {{"caf", 10}, {"erlang"}}},
    {"ask", 1'000'000, {{"erlang", 6}, {"caf"}}},
    {"restart", 200'000, {{"erlang", 2}}},
    {"idle", 500'000, {{"caf", 1.0 / 3}, {"erlang"}}, unit::bytes},
    {"fused", 20'000'000, {{"loop", 0.9}, {"rxjava"}}},
    {"async",
     200'000'000,
     {{"rxjava", 10, 20'000'000}, {.name = "jdk", .size = 20'000'000}, {"weir-metrics"}}},
    {"flatmap", 20'000'000, {{"rxjava", 2}}},
    {"merge", 20'000'000, {{"rxjava", 2}}},
    {"zip", 20'000'000, {{"rxjava", 2}}},
    {"group-by", 20'000'000, {{"rxjava", 2}}},
    {"map-async", 5'000'000, {{"rxjava", 2}}},
    {"short-stream", 2'000'000, {{"rxjava", 2}}},
    {"fused-erased", 20'000'000, {{"rxjava", 2}, {"loop"}}},
    {"fused-strings", 10'000'000, {{"loop", 0.9}, {"rxjava"}}},
    {"channels", 20'000'000, {{"caf", 10, 5'000'000}}},
    {"file-write", 5'000'000, {{"client", 0.8}}},
    {"file-read", 5'000'000, {{"client", 0.8}}},
    {"sqlite-write", 2'000'000, {{"client", 0.8}}},
    {"sqlite-read", 2'000'000, {{"client", 0.8}}},
    {"postgres-write", 500'000, {{"client", 0.8}}},
    {"postgres-read", 500'000, {{"client", 0.8}}},
    {"nats-write", 300'000, {{"client", 0.8}}},
    {"nats-read", 300'000, {{"client", 0.8}}},
    {"kafka-write", 3'000'000, {{"client", 0.8}}},
    {"kafka-read", 1'000'000, {{"client", 0.8}}},
    {"node-channel", 2'000'000, {{"client", 0.8}}},
    {"remote-stream",
     10'000'000,
     {{"grpc-batched", 0.7}, {.name = "grpc", .size = 200'000}, {"weir-tls"}, {"weir-metrics"}}},
    {"remote-tell", 5'000'000, {{"erlang", 15, 1'000'000}, {"weir-tls"}}},
    {"remote-ask", 20'000, {{"erlang", 1}, {"grpc"}, {"weir-tls"}}},
    {"remote-ask-256", 2'000'000, {{"erlang", 5, 400'000}, {"weir-tls"}}},
    {"remote-64k", 20'000, {{"grpc"}, {"weir-tls"}}},
    {"remote-1000", 10'000'000, {{"weir-tls"}}},
    {"remote-p50", 500, {{"erlang"}, {"weir-tls"}}, unit::microseconds},
    {"remote-p99", 500, {{"erlang"}, {"weir-tls"}}, unit::microseconds},
    {"sharded-tell", 5'000'000, {{"weir-remote", 0.7}}},
    {"sharded-1000", 5'000'000, {{"weir-remote", 0.7}}},
    {"entities", 1'000'000, {}},
};

} // namespace bench
