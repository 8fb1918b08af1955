#pragma once

#include "weir/cluster/registry.hpp"

#include <atomic>

namespace weir::detail {

/// The times that follow from `cluster_options::lease`, each from when a renewal was sent.
struct lease_times {
  explicit lease_times(duration outage) noexcept
      : renew{outage / 4}, serve{outage * 7 / 5}, stop{outage * 3 / 2}, ttl{outage * 5 / 3},
        retry{outage / 30} {}

  duration renew;
  duration serve; ///< Outlasts an outage that begins just as a renewal is due.
  duration stop;  ///< `on_stop` may run until then.
  duration ttl;   ///< So an owner has gone in time even if its clock runs 10% slow.
  duration retry;
};

/// One spell of membership, on this member's own clock. Once it has lapsed it stays so. Only the
/// registry's agent changes it; any thread may read it.
class lease {
public:
  lease(registry::granted given, lease_times times, time_point asked_at) noexcept
      : id{given.lease}, revision{given.revision}, times_{times}, asked_at_{asked_at} {}

  [[nodiscard]] time_point serves_until() const noexcept { return asked_at() + times_.serve; }
  [[nodiscard]] time_point stops_by() const noexcept { return asked_at() + times_.stop; }
  [[nodiscard]] bool serves(time_point now) const noexcept { return now < serves_until(); }

  void renewed(time_point asked_at, time_point now) noexcept {
    if (serves(now)) {
      asked_at_.store(asked_at, std::memory_order_relaxed);
    }
  }

  /// The registry no longer has it, so others may own already what it covered.
  void vanished(time_point now) noexcept {
    asked_at_.store(now - times_.stop, std::memory_order_relaxed);
  }

  const std::uint64_t id;
  const std::uint64_t revision;

private:
  [[nodiscard]] time_point asked_at() const noexcept {
    return asked_at_.load(std::memory_order_relaxed);
  }

  lease_times times_;
  std::atomic<time_point> asked_at_; // It guards no other memory.
};

} // namespace weir::detail
