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
    : root_{inside.root()}, fabric_{detail::simulated::fabric::start(root_)} {
  set_delay(least_delay, most_delay);
}

host network::start(const std::string& name, node_options options) {
  auto transport = fabric_->plug_in(name, options);
  const any_ref parent = root_.spawn<process>();
  context& ctx = detail::context_of(parent.endpoint());
  return {name, ctx, node{ctx, options, std::move(transport)}, parent};
}

void network::crash(const host& victim) {
  fabric_->unplug(victim.name);
  victim.process.kill();
}

void network::break_link(const host& one, const host& other) {
  fabric_->reset(
      [&](const detail::simulated::connection& each) { return each.joins(one.name, other.name); });
}

void network::partition(const host& one, const host& other) {
  fabric_->partition(one.name, other.name);
}

void network::heal() {
  fabric_->heal();
}

void network::set_delay(duration least, duration most) {
  fabric_->least_delay = least;
  fabric_->most_delay = most;
}

} // namespace weir::test
