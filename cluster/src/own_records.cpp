#include "own_records.hpp"

#include "try_registry.hpp"

#include "weir/actors/detail/watcher_list.hpp"

namespace weir::detail {

own_records::own_records(context& ctx, cluster_core& core, registry& keeper)
    : ctx_{ctx}, core_{core}, registry_{keeper} {
  ctx.launch(follow());
}

void own_records::add(want asked) {
  wish& entry = wishes_[asked.key];
  entry.value = std::move(asked.value);
  entry.taken = asked.taken;
  if (asked.seen.wanted()) {
    add_waiter(entry.waiters, std::move(asked.seen));
  }
  review(asked.key);
}

void own_records::set_lease(std::shared_ptr<const lease> held) {
  lease_ = std::move(held);
  for (auto each = wishes_.begin(); each != wishes_.end();) {
    review(std::string{each++->first});
  }
}

// Every record is looked at, since a write that seemed to fail may land long after.
task<> own_records::follow() {
  follower everything{core_.view, ""};
  for (;;) {
    for (const record& each : co_await everything.next()) {
      if (wishes_.contains(each.key) || (lease_ && each.lease == lease_->id)) {
        review(each.key);
      }
    }
  }
}

bool own_records::is_mine(const std::optional<record>& found) const {
  return found && lease_ && found->lease == lease_->id;
}

bool own_records::agrees(const wish& wanted, const std::optional<record>& found) const {
  return wanted.value ? is_mine(found) && found->value == *wanted.value : !is_mine(found);
}

std::optional<record> own_records::next_write(const std::string& key, const wish& wanted) const {
  const auto found = core_.view->find(key);
  if (!lease_ || agrees(wanted, found)
      || (found && !is_mine(found)
          && (wanted.taken == if_taken::wait || found->revision > lease_->revision))) {
    return std::nullopt;
  }
  return record{key, wanted.value.value_or(""), found ? found->revision : 0, lease_->id,
                !wanted.value};
}

void own_records::review(const std::string& key) {
  wish& wanted = wishes_[key];
  if (wanted.writing) {
    wanted.look_again.set();
  } else if (next_write(key, wanted)) {
    wanted.writing = true;
    ctx_.launch(write(key, wanted));
  } else if (agrees(wanted, core_.view->find(key))) {
    for (promise<void>& each : std::exchange(wanted.waiters, {})) {
      each.set();
    }
    if (!wanted.value) {
      wishes_.erase(key);
    }
  }
}

// Only the view says what came of a write, so one whose outcome is unknown needs no special care.
task<> own_records::write(std::string key, wish& wanted) {
  while (auto next = next_write(key, wanted)) {
    auto [woken, change] = make_promise<void>();
    wanted.look_again = std::move(woken);
    if (co_await try_registry(core_, registry_.compare_and_set(std::move(*next)))) {
      static_cast<void>(co_await std::move(change)
                            .until(now() + lease_times{core_.options.lease}.renew)
                            .as_result());
    }
  }
  wanted.writing = false;
  review(key);
}

} // namespace weir::detail
