#include "lease_store.hpp"

#include <algorithm>

namespace weir::detail {
namespace {

/// A member that is further behind than this gets the whole again.
constexpr std::size_t log_length = 4096;

} // namespace

std::uint64_t lease_store::grant(duration ttl, std::uint64_t seen, time_point now) {
  revision_ = std::max(revision_, seen) + 1;
  leases_.emplace(revision_, lease_state{ttl, later(now, ttl)});
  return revision_;
}

bool lease_store::renew(std::uint64_t lease, time_point now) {
  const auto found = leases_.find(lease);
  if (found != leases_.end()) {
    found->second.expires = later(now, found->second.ttl);
  }
  return found != leases_.end();
}

void lease_store::revoke(std::uint64_t lease) {
  if (const auto ended = leases_.extract(lease)) {
    for (const std::string& key : ended.mapped().keys) {
      write({.key = key, .erased = true});
    }
  }
}

bool lease_store::compare_and_set(record wanted) {
  const auto present = records_.find(wanted.key);
  const auto lease = leases_.find(wanted.lease);
  if ((present == records_.end() ? 0 : present->second.revision) != wanted.revision
      || (!wanted.erased && lease == leases_.end())) {
    return false;
  }
  if (present != records_.end()) {
    leases_.at(present->second.lease).keys.erase(wanted.key);
  } else if (wanted.erased) {
    return true;
  }
  if (!wanted.erased) {
    lease->second.keys.insert(wanted.key);
  }
  write(std::move(wanted));
  return true;
}

void lease_store::write(record changed) {
  changed.revision = ++revision_;
  if (changed.erased) {
    records_.erase(changed.key);
  } else {
    records_[changed.key] = changed;
  }
  log_.push_back(std::move(changed));
  if (log_.size() > log_length) {
    log_follows_ = log_.front().revision;
    log_.pop_front();
  }
}

time_point lease_store::expire(time_point now) {
  time_point next = never;
  for (auto each = leases_.begin(); each != leases_.end();) {
    if (const auto& [id, lease] = *each++; lease.expires <= now) {
      revoke(std::uint64_t{id});
    } else {
      next = std::min(next, lease.expires);
    }
  }
  return next;
}

registry::changes lease_store::changes_after(std::uint64_t revision) const {
  if (revision >= log_follows_) {
    return {false, {std::ranges::upper_bound(log_, revision, {}, &record::revision), log_.end()}};
  }
  registry::changes whole{true, {}};
  for (const auto& [key, each] : records_) {
    whole.records.push_back(each);
  }
  return whole;
}

} // namespace weir::detail
