#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <string_view>

// Every member must get the same answers, whatever its version or machine.
namespace weir::detail {

/// The finaliser of SplitMix64.
constexpr std::uint64_t scramble(std::uint64_t bits) noexcept {
  bits = (bits ^ (bits >> 30U)) * 0xbf58476d1ce4e5b9U;
  bits = (bits ^ (bits >> 27U)) * 0x94d049bb133111ebU;
  return bits ^ (bits >> 31U);
}

/// FNV-1a, whose own bits are too alike for ids that differ only at the end.
constexpr std::uint64_t stable_hash(std::string_view text) noexcept {
  std::uint64_t hash = 0xcbf29ce484222325U;
  for (const char each : text) {
    hash = (hash ^ static_cast<std::uint8_t>(each)) * 0x100000001b3U;
  }
  return scramble(hash);
}

constexpr std::uint32_t shard_of(std::string_view id, std::size_t shards) noexcept {
  return static_cast<std::uint32_t>((stable_hash(id) >> 32U) * shards >> 32U);
}

/// Rendezvous hashing: a shard belongs to the host that scores highest on it. So a host that joins
/// takes shards from all the others, one that leaves gives away its own, and no other shard moves.
inline bool wins(std::uint64_t host, std::uint32_t shard, std::span<const std::uint64_t> hosts) {
  const auto score = [shard](std::uint64_t each) { return scramble(each + scramble(shard)); };
  return std::ranges::none_of(hosts,
                              [&](std::uint64_t rival) { return score(rival) > score(host); });
}

} // namespace weir::detail
