#include "agent.hpp"

#include "own_records.hpp"
#include "try_registry.hpp"

namespace weir::detail {

class registry_agent {
public:
  using protocol = agent_ref::protocol;

  registry_agent(context& ctx, std::shared_ptr<cluster_core> core, std::unique_ptr<registry> keeper)
      : ctx_{ctx}, core_{std::move(core)}, registry_{std::move(keeper)},
        times_{core_->options.lease}, records_{ctx, *core_, *registry_} {
    ctx.launch(keep_lease(), "lease");
    ctx.launch(keep_view());
  }

  void on(want asked) { records_.add(std::move(asked)); }

  task<> on(resign /*asked*/) {
    ctx_.cancel("lease");
    records_.set_lease(nullptr);
    if (const auto held = std::exchange(lease_, nullptr)) {
      held->vanished(now());
      // If this fails, the lease runs out by itself.
      static_cast<void>(co_await attempt(timeout(times_.renew, registry_->revoke(held->id))));
    }
  }

private:
  task<> keep_lease() {
    for (;;) {
      const time_point asked_at = now();
      const auto granted = co_await try_registry(*core_, registry_->grant(times_.ttl));
      // One that was slow in coming would have too little time left to ride out an outage.
      if (granted && now() - asked_at < core_->options.lease) {
        hold(std::make_shared<lease>(*granted, times_, asked_at));
        co_await when_any(renew(*lease_, asked_at), lapse(*lease_));
        hold(nullptr);
      }
    }
  }

  task<> renew(lease& held, time_point renewed_at) {
    for (;;) {
      co_await sleep_until(renewed_at + times_.renew);
      const time_point asked_at = now();
      const auto alive = co_await try_registry(*core_, registry_->renew(held.id));
      if (alive == false) {
        held.vanished(now());
        co_return;
      }
      if (alive) {
        renewed_at = asked_at;
        held.renewed(asked_at, now());
      }
    }
  }

  static task<> lapse(const lease& held) {
    while (held.serves(now())) {
      co_await sleep_until(held.serves_until());
    }
  }

  void hold(std::shared_ptr<lease> held) {
    lease_ = std::move(held);
    core_->set_lease(lease_);
    records_.set_lease(lease_);
  }

  task<> keep_view() {
    for (;;) {
      if (auto news = co_await try_registry(*core_, registry_->next_changes())) {
        core_->view->apply(std::move(*news));
      }
    }
  }

  context& ctx_;
  std::shared_ptr<cluster_core> core_;
  std::unique_ptr<registry> registry_;
  lease_times times_;
  std::shared_ptr<lease> lease_;
  own_records records_;
};

agent_ref spawn_agent(context& parent, std::shared_ptr<cluster_core> core,
                      std::unique_ptr<registry> keeper) {
  return parent.spawn<registry_agent>(std::move(core), std::move(keeper));
}

} // namespace weir::detail
