#pragma once

#include <cstdint>
#include <string>
#include <vector>

namespace weir {

struct member {
  std::string address;
  std::vector<std::string> roles;

  /// It is handing over what it owns.
  bool leaving = false;

  bool operator==(const member&) const = default;
};

enum class member_change : std::uint8_t {
  joined,
  leaving,
  left, ///< In good order.
  lost, ///< Its lease ran out. If it is still running, it joins again.
};

struct member_event {
  member_change change;
  weir::member member;
};

/// Who owns one shard, or a singleton.
struct shard_owner {
  std::string name;
  std::uint32_t shard;
  std::string address;
  std::uint64_t token;
};

} // namespace weir
