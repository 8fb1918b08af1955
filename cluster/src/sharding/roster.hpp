#pragma once

#include "definition.hpp"
#include "messages.hpp"
#include "view.hpp"

#include <map>

namespace weir::detail {

/// The members that use one singleton or kind of entity, and which shards that gives this one.
class roster {
public:
  explicit roster(const definition& kind) noexcept : kind_{kind} {}

  void note(const std::string& address, const record& found);

  /// True if this member is listed under that lease.
  [[nodiscard]] bool lists_self(std::uint64_t lease) const;

  [[nodiscard]] bool has_other_host() const;

  // These need this member to be listed.

  /// Why this member does not fit in with those before it, if it does not.
  [[nodiscard]] std::optional<error> disagreement() const;

  /// For each shard, whether it belongs here.
  [[nodiscard]] std::vector<bool> own_shards() const;

private:
  struct user {
    v1::ShardUserRecord said;
    std::uint64_t revision;
    std::uint64_t lease;
  };

  const definition& kind_;
  std::map<std::string, user> users_;
};

} // namespace weir::detail
