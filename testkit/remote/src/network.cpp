#include "weir/testkit/network.hpp"

#include "connection.hpp"

#include "weir/actors/detail/supervised.hpp"

namespace weir::test {
namespace {

struct process {
  using protocol = weir::protocol<>;
};

} // namespace

network::network(world& inside, duration least_delay, duration most_delay)
    : world_{inside}, fabric_{detail::simulated::fabric::start(inside.root())} {
  set_delay(least_delay, most_delay);
}

host network::start(const std::string& name, node_options options) {
  auto transport = fabric_->plug_in(name, options);
  options.listen = transport->listen();
  machine*& computer = machines_[name];
  computer = computer != nullptr ? computer : &world_.add_machine();
  const any_ref parent = computer->spawn<process>();
  context& ctx = detail::context_of(parent.endpoint());
  return {name, ctx, node{ctx, options, std::move(transport)}, parent, *computer};
}

void network::crash(const host& victim) {
  fabric_->unplug(victim.name);
  victim.process.kill();
  resume(victim);
}

void network::break_link(const host& one, const host& other) {
  fabric_->reset(
      [&](const detail::simulated::connection& each) { return each.joins(one.name, other.name); });
}

void network::partition(const host& one, const host& other) {
  partition_one_way(one, other);
  partition_one_way(other, one);
}

void network::partition_one_way(const host& from, const host& to) {
  fabric_->block(from.name, to.name);
}

void network::pause(const host& victim) {
  victim.machine.pause();
  fabric_->set_paused(victim.name, true);
}

void network::resume(const host& victim) {
  victim.machine.resume();
  fabric_->set_paused(victim.name, false);
}

void network::heal() {
  fabric_->heal();
}

void network::set_delay(duration least, duration most) {
  fabric_->least_delay = least;
  fabric_->most_delay = most;
}

} // namespace weir::test
