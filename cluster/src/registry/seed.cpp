#include "seed.hpp"

#include "kinds.hpp"
#include "lease.hpp"
#include "lease_store.hpp"

#include <fmt/core.h>

namespace weir::detail {

class seed {
public:
  using protocol = seed_ref::protocol;

  seed(context& ctx, const cluster_options& options, bool may_have_run_before)
      : ctx_{ctx}, name_{options.name}, lease_{options.lease},
        opens_at_{now() + (may_have_run_before ? lease_times{lease_}.ttl : duration::zero())} {}

  // It knows nothing of the leases that an earlier run gave, so it waits for them all to end.
  task<> on_start() const { co_await sleep_until(opens_at_); }

  void on(const v1::GrantLease& asked, promise<v1::Outcome> reply) {
    const duration longest = lease_times{lease_}.ttl;
    if (asked.cluster() != name_) {
      reply.fail({errc::invalid_argument, fmt::format("the seed's cluster is \"{}\"", name_)});
    } else if (asked.ttl_microseconds() > static_cast<std::uint64_t>(longest / microsecond)) {
      reply.fail({errc::invalid_argument,
                  fmt::format("a member's lease may not be longer than the seed's, which is {}",
                              to_string(lease_))});
    } else {
      v1::Outcome granted;
      granted.set_revision(store_.grant(
          microsecond * static_cast<std::int64_t>(asked.ttl_microseconds()), asked.seen(), now()));
      reply.set(std::move(granted));
      expire();
    }
  }

  v1::Outcome on(const v1::RenewLease& asked) {
    return outcome(store_.renew(asked.lease(), now()));
  }

  v1::Outcome on(const v1::RevokeLease& asked) {
    store_.revoke(asked.lease());
    answer_polls();
    return outcome(true);
  }

  v1::Outcome on(const v1::CompareAndSet& asked) {
    const bool done = store_.compare_and_set(from_wire(asked.record()));
    answer_polls();
    return outcome(done);
  }

  void on(const v1::Poll& asked, promise<v1::RegistryChanges> reply) {
    const std::uint64_t after = asked.epoch() == epoch_ ? asked.revision() : 0;
    if (const auto news = store_.changes_after(after); news.whole || !news.records.empty()) {
      reply.set(wrapped(news));
    } else {
      if (polls_.empty()) {
        polls_follow_ = store_.revision();
      }
      polls_.push_back(std::move(reply));
    }
  }

private:
  static constexpr std::chrono::microseconds microsecond{1};

  static v1::Outcome outcome(bool done) {
    v1::Outcome made;
    made.set_done(done);
    return made;
  }

  [[nodiscard]] v1::RegistryChanges wrapped(const registry::changes& news) const {
    v1::RegistryChanges made;
    made.set_epoch(epoch_);
    made.set_revision(store_.revision());
    made.set_whole(news.whole);
    for (const registry::record& each : news.records) {
      to_wire(each, *made.add_records());
    }
    return made;
  }

  void answer_polls() {
    if (polls_.empty()) {
      return;
    }
    if (const auto news = store_.changes_after(polls_follow_);
        news.whole || !news.records.empty()) {
      const v1::RegistryChanges answer = wrapped(news);
      for (promise<v1::RegistryChanges>& each : std::exchange(polls_, {})) {
        each.set(answer);
      }
    }
  }

  void expire() {
    const time_point next = store_.expire(now());
    answer_polls();
    if (next != never) {
      ctx_.after(next - now(), [this] { expire(); }, "expire");
    }
  }

  context& ctx_;
  std::string name_;
  duration lease_;
  time_point opens_at_;
  std::uint64_t epoch_ = random() | 1U;
  lease_store store_{first_revision()};
  std::vector<promise<v1::RegistryChanges>> polls_; // All have every change up to `polls_follow_`.
  std::uint64_t polls_follow_ = 0;
};

seed_ref start_seed(context& owner, const node& self, const cluster_options& options) {
  const node_options& place = self.options();
  const bool any_port =
      place.listen.ends_with(":0") && (place.advertise.empty() || place.advertise.ends_with(":0"));
  const seed_ref started = owner.spawn<seed>(options, !any_port);
  if (const auto taken = guarded([&] { self.expose(seed_name, started); })) {
    started.stop();
    taken->raise();
  }
  return started;
}

} // namespace weir::detail
