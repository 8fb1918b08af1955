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

// Not an `ask`, so that a reply which is no longer wanted is no dead letter.
task<> await_heard(peer member, std::uint64_t revision) {
  const auto beacon = co_await member.find<member_beacon::protocol>(beacon_name);
  v1::CatchUp request;
  request.set_revision(revision);
  auto [reply, answer] = make_promise<void>();
  beacon.forward(std::move(request), std::move(reply));
  co_await std::move(answer);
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

task<> await_all_heard(const cluster_core& core, std::uint64_t revision, duration patience) {
  std::vector<task<result<void>>> waits;
  for (const peer& other : other_members(core)) {
    waits.push_back(attempt(timeout(patience, await_heard(other, revision))));
  }
  co_await when_all(std::move(waits));
}

} // namespace weir::detail
