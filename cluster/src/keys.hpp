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

/// The prefix of all that belongs to `name`.
inline std::string folder(const std::string& kind, const std::string& name) {
  constexpr std::size_t longest = 200;
  if (name.empty() || name.size() > longest || name.find('/') != std::string::npos) {
    throw error{errc::invalid_argument, "\"" + name.substr(0, longest)
                                            + "\" cannot be a name in a cluster: names have 1 to "
                                              "200 bytes and no /"};
  }
  return kind + name + '/';
}

/// The number in `owners/NUMBER`, if the key is of that form.
inline std::optional<std::uint32_t> shard_in(std::string_view key) {
  std::uint32_t shard = 0;
  return key.starts_with(owners)
                 && std::from_chars(key.begin() + owners.size(), key.end(), shard).ec == std::errc{}
             ? std::optional{shard}
             : std::nullopt;
}

} // namespace weir::detail::keys
