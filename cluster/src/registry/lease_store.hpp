#pragma once

#include "weir/cluster/registry.hpp"

#include <deque>
#include <map>
#include <set>

namespace weir::detail {

/// The embedded registry, apart from any actor, clock or network.
class lease_store {
public:
  using record = registry::record;

  /// Every revision will be above `floor`.
  explicit lease_store(std::uint64_t floor) noexcept : revision_{floor}, log_follows_{floor} {}

  /// Gives the lease's id, which is a revision above `seen`.
  std::uint64_t grant(duration ttl, std::uint64_t seen, time_point now);
  bool renew(std::uint64_t lease, time_point now);
  void revoke(std::uint64_t lease);
  bool compare_and_set(record wanted);

  /// Revokes the leases that have run out, and returns when the next may.
  time_point expire(time_point now);

  [[nodiscard]] std::uint64_t revision() const noexcept { return revision_; }

  /// The whole, if the log does not reach back to `revision`.
  [[nodiscard]] registry::changes changes_after(std::uint64_t revision) const;

private:
  struct lease_state {
    duration ttl;
    time_point expires;
    std::set<std::string> keys{};
  };

  void write(record changed);

  std::uint64_t revision_;
  std::map<std::string, record> records_;
  std::map<std::uint64_t, lease_state> leases_;
  std::deque<record> log_;
  std::uint64_t log_follows_;
};

} // namespace weir::detail
