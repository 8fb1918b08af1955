#include "agent.hpp"

#include "core.hpp"

#include "weir/actors/detail/watcher_list.hpp"
#include "weir/actors/when.hpp"

namespace weir::detail {

class registry_agent {
public:
  using protocol = agent_ref::protocol;

  registry_agent(context& ctx, std::shared_ptr<cluster_core> core, std::unique_ptr<registry> keeper)
      : ctx_{ctx}, core_{std::move(core)}, registry_{std::move(keeper)},
        times_{core_->options.lease} {
    ctx.launch(keep_lease(), "lease");
    ctx.launch(keep_view());
    ctx.launch(keep_records());
  }

  void on(want asked) {
    wish& entry = wishes_[asked.key];
    entry.value = std::move(asked.value);
    entry.taken = asked.taken;
    if (asked.seen.wanted()) {
      add_waiter(entry.waiters, std::move(asked.seen));
    }
    review(asked.key);
  }

  task<> on(resign /*asked*/) {
    ctx_.cancel("lease");
    if (const auto held = std::exchange(lease_, nullptr)) {
      held->vanished(now());
      // If this fails, the lease runs out by itself.
      static_cast<void>(co_await attempt(timeout(times_.renew, registry_->revoke(held->id))));
    }
  }

private:
  struct wish {
    std::optional<std::string> value;
    if_taken taken = if_taken::wait;
    std::vector<promise<void>> waiters;
    bool writing = false;
    promise<void> look_again;
  };

  /// Gives nothing, after a pause, if the call should be tried again.
  template <class T>
  task<std::optional<T>> call(task<T> request) {
    auto outcome = co_await attempt(std::move(request));
    if (outcome) {
      co_return std::move(*outcome);
    }
    core_->note_trouble(outcome.error());
    if (outcome.error().code() == errc::invalid_argument) {
      ctx_.stop(outcome.error());
    }
    co_await sleep(times_.retry);
    co_return std::nullopt;
  }

  task<> keep_lease() {
    for (;;) {
      const time_point asked_at = now();
      const auto granted = co_await call(registry_->grant(times_.ttl));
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
      const auto alive = co_await call(registry_->renew(held.id));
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
    for (auto each = wishes_.begin(); each != wishes_.end();) {
      review(std::string{each++->first});
    }
  }

  task<> keep_view() {
    for (;;) {
      if (auto news = co_await call(registry_->next_changes())) {
        core_->view->apply(std::move(*news));
      }
    }
  }

  // Every record is looked at, since a write that seemed to fail may land long after.
  task<> keep_records() {
    follower everything{core_->view, ""};
    for (;;) {
      for (const record& each : co_await everything.next()) {
        if (wishes_.contains(each.key) || (lease_ && each.lease == lease_->id)) {
          review(each.key);
        }
      }
    }
  }

  [[nodiscard]] bool is_mine(const std::optional<record>& found) const {
    return found && lease_ && found->lease == lease_->id;
  }

  [[nodiscard]] bool agrees(const wish& wanted, const std::optional<record>& found) const {
    return wanted.value ? is_mine(found) && found->value == *wanted.value : !is_mine(found);
  }

  /// The write that would make the registry agree, if it is this member's to make.
  [[nodiscard]] std::optional<record> next_write(const std::string& key, const wish& wanted) const {
    const auto found = core_->view->find(key);
    if (!lease_ || agrees(wanted, found)
        || (found && !is_mine(found)
            && (wanted.taken == if_taken::wait || found->revision > lease_->revision))) {
      return std::nullopt;
    }
    return record{key, wanted.value.value_or(""), found ? found->revision : 0, lease_->id,
                  !wanted.value};
  }

  void review(const std::string& key) {
    wish& wanted = wishes_[key];
    if (wanted.writing) {
      wanted.look_again.set();
    } else if (next_write(key, wanted)) {
      wanted.writing = true;
      ctx_.launch(write(key, wanted));
    } else if (agrees(wanted, core_->view->find(key))) {
      for (promise<void>& each : std::exchange(wanted.waiters, {})) {
        each.set();
      }
      if (!wanted.value) {
        wishes_.erase(key);
      }
    }
  }

  // Only the view says what came of a write, so one whose outcome is unknown needs no special care.
  task<> write(std::string key, wish& wanted) {
    while (auto next = next_write(key, wanted)) {
      auto [woken, change] = make_promise<void>();
      wanted.look_again = std::move(woken);
      if (co_await call(registry_->compare_and_set(std::move(*next)))) {
        static_cast<void>(co_await std::move(change).until(now() + times_.renew).as_result());
      }
    }
    wanted.writing = false;
    review(key);
  }

  context& ctx_;
  std::shared_ptr<cluster_core> core_;
  std::unique_ptr<registry> registry_;
  lease_times times_;
  std::shared_ptr<lease> lease_;
  std::map<std::string, wish> wishes_;
};

agent_ref spawn_agent(context& parent, std::shared_ptr<cluster_core> core,
                      std::unique_ptr<registry> keeper) {
  return parent.spawn<registry_agent>(std::move(core), std::move(keeper));
}

} // namespace weir::detail
