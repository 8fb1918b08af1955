#include "roster.hpp"

#include "weir/remote/detail/wire_format.hpp"

#include <fmt/core.h>

namespace weir::detail {

void roster::note(const std::string& address, const record& found) {
  users_.erase(address);
  if (!found.erased) {
    users_.emplace(address,
                   user{parsed<v1::ShardUserRecord>(found.value), found.revision, found.lease});
  }
}

bool roster::lists_self(std::uint64_t lease) const {
  const auto own = users_.find(kind_.self.address());
  return own != users_.end() && own->second.lease == lease;
}

bool roster::has_other_host() const {
  return std::ranges::any_of(users_, [this](const auto& each) {
    return each.second.said.hosts() && each.first != kind_.self.address();
  });
}

std::optional<error> roster::disagreement() const {
  const user& own = users_.at(kind_.self.address());
  for (const auto& [address, each] : users_) {
    if (each.revision < own.revision && each.said.shards() != own.said.shards()) {
      return error{errc::invalid_argument,
                   fmt::format("\"{}\" has {} shards here, but {} on {}", kind_.options.name,
                               own.said.shards(), each.said.shards(), address)};
    }
  }
  return std::nullopt;
}

std::vector<bool> roster::own_shards() const {
  const auto hash_of = [this](const std::string& address) {
    return stable_hash(kind_.options.name + '/' + address);
  };
  const user& own = users_.at(kind_.self.address());
  std::vector<std::uint64_t> hosts;
  bool oldest = true;
  for (const auto& [address, each] : users_) {
    if (each.said.hosts() && each.said.shards() == kind_.options.shards) {
      hosts.push_back(hash_of(address));
      oldest = oldest && own.revision <= each.revision;
    }
  }
  const std::uint64_t self = hash_of(kind_.self.address());
  std::vector<bool> mine(kind_.options.shards);
  for (std::uint32_t shard = 0; shard < mine.size(); ++shard) {
    mine[shard] = kind_.singleton ? oldest : wins(self, shard, hosts);
  }
  return mine;
}

} // namespace weir::detail
