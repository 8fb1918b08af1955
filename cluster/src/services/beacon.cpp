#include "beacon.hpp"

#include "core.hpp"
#include "keys.hpp"
#include "messages.hpp"

#include "weir/actors/detail/watcher_list.hpp"
#include "weir/actors/when.hpp"

namespace weir::detail {
namespace {

const std::string beacon_name = "weir.member";

/// Only the beacon adds to it, and its last holder, on any thread, answers.
struct replica_use {
  ~replica_use() {
    for (promise<void>& each : waiters) {
      each.set();
    }
  }

  std::vector<promise<void>> waiters;
};

} // namespace

class member_beacon {
public:
  using protocol = weir::protocol<void(v1::Settle), void(v1::CatchUp)>;

  explicit member_beacon(std::shared_ptr<cluster_core> core) noexcept : core_{std::move(core)} {}

  void on(const v1::Settle& asked, promise<void> done) const {
    const auto use = use_of_replicas_at(*core_, asked.address());
    add_waiter(static_cast<replica_use*>(use.get())->waiters, std::move(done));
  }

  void on(const v1::CatchUp& asked, promise<void> done) const {
    core_->view->when_at(asked.revision(), std::move(done));
  }

private:
  std::shared_ptr<cluster_core> core_;
};

namespace {

using beacon_ref = ref<member_beacon::protocol>;

/// The other members' beacons, since finding one costs several times as much as asking it.
class known_beacons {
public:
  task<beacon_ref> of(peer member) {
    if (beacon_ref known = recall(member.address()); known && known.endpoint().alive()) {
      co_return known;
    }
    const auto found = co_await member.find<member_beacon::protocol>(beacon_name);
    const std::scoped_lock lock{mutex_};
    by_address_.insert_or_assign(member.address(), found);
    co_return found;
  }

  void forget_all_but(const std::vector<peer>& members) {
    const std::scoped_lock lock{mutex_};
    std::erase_if(by_address_, [&](const auto& each) {
      return std::ranges::find(members, each.first, &peer::address) == members.end();
    });
  }

private:
  beacon_ref recall(const std::string& address) {
    const std::scoped_lock lock{mutex_};
    return by_address_[address];
  }

  std::mutex mutex_;
  std::map<std::string, beacon_ref> by_address_;
};

// Not an `ask`, so that a reply which is no longer wanted is no dead letter.
task<> ask_to_catch_up(task<beacon_ref> finding, std::uint64_t revision) {
  const beacon_ref beacon = co_await std::move(finding);
  v1::CatchUp request;
  request.set_revision(revision);
  auto [reply, answer] = make_promise<void>();
  beacon.forward(std::move(request), std::move(reply));
  co_await std::move(answer);
}

// A second try is for a link that had broken, or a beacon of the member's last run.
task<> await_heard(known_beacons& beacons, peer member, std::uint64_t revision) {
  if (!co_await attempt(ask_to_catch_up(beacons.of(member), revision))) {
    co_await ask_to_catch_up(beacons.of(member), revision);
  }
}

} // namespace

void start_beacon(context& parent, const std::shared_ptr<cluster_core>& core) {
  core->self.expose(beacon_name, parent.spawn<member_beacon>(core));
}

task<> hail(peer member) {
  co_await member.find<protocol<>>(beacon_name);
}

std::shared_ptr<void> use_of_replicas_at(cluster_core& core, const std::string& address) {
  return core.shared("use/" + address, false, [] { return std::make_shared<replica_use>(); });
}

task<> await_no_use(peer member, std::string address, duration patience_to_reach) {
  auto finding = timeout(patience_to_reach, member.find<member_beacon::protocol>(beacon_name));
  if (const auto beacon = co_await attempt(std::move(finding))) {
    v1::Settle request;
    request.set_address(std::move(address));
    static_cast<void>(co_await beacon->try_ask(std::move(request)));
  }
}

std::vector<peer> other_members(const cluster_core& core) {
  std::vector<peer> others;
  for (const record& each : core.view->list(keys::members)) {
    if (std::string other = each.key.substr(keys::members.size()); other != core.self.address()) {
      others.push_back(core.self.peer(std::move(other)));
    }
  }
  return others;
}

task<> await_all_heard(cluster_core& core, std::uint64_t revision, duration patience) {
  const auto beacons = std::static_pointer_cast<known_beacons>(
      core.shared("beacons", true, [] { return std::make_shared<known_beacons>(); }));
  const std::vector<peer> others = other_members(core);
  beacons->forget_all_but(others);
  std::vector<task<result<void>>> waits;
  waits.reserve(others.size());
  for (const peer& other : others) {
    waits.push_back(attempt(timeout(patience, await_heard(*beacons, other, revision))));
  }
  co_await when_all(std::move(waits));
}

} // namespace weir::detail
