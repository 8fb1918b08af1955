#pragma once

#include "weir/actors/error.hpp"

#include <charconv>
#include <string>

// The layout of the registry. cluster.proto says what is under each key.
namespace weir::detail::keys {

inline const std::string members = "members/";
inline const std::string services = "services/";
inline const std::string topics = "topics/";
inline const std::string shards = "shards/";

// Under a folder of `shards`.
inline const std::string users = "users/";
inline const std::string owners = "owners/";

/// Throws `errc::invalid_argument` unless `name` is UTF-8, as Protobuf's strings must be.
void expect_text(std::string_view name);

/// The prefix of all that belongs to `name`. Throws `errc::invalid_argument` for a bad one.
std::string folder(const std::string& kind, const std::string& name);

/// The number in `owners/NUMBER`, if the key is of that form.
inline std::optional<std::uint32_t> shard_in(std::string_view key) {
  std::uint32_t shard = 0;
  return key.starts_with(owners)
                 && std::from_chars(key.begin() + owners.size(), key.end(), shard).ec == std::errc{}
             ? std::optional{shard}
             : std::nullopt;
}

} // namespace weir::detail::keys
