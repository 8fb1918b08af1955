#include "beacon.hpp"

#include "core.hpp"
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
  using protocol = weir::protocol<void(v1::Settle)>;

  explicit member_beacon(std::shared_ptr<cluster_core> core) noexcept : core_{std::move(core)} {}

  void on(const v1::Settle& asked, promise<void> done) const {
    const auto use = use_of_replicas_at(*core_, asked.address());
    add_waiter(static_cast<replica_use*>(use.get())->waiters, std::move(done));
  }

private:
  std::shared_ptr<cluster_core> core_;
};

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

} // namespace weir::detail
