#pragma once

#include "weir/remote/node.hpp"
#include "weir/testkit/world.hpp"

#include <map>

namespace weir::detail::simulated {
class fabric;
} // namespace weir::detail::simulated

namespace weir::test {

/// One simulated process: a node, and the actor that its other actors should be children of.
struct host {
  std::string name;
  context& ctx;
  weir::node node;
  any_ref process;
  test::machine& machine;
};

/// Several nodes in one `world`, joined by a network that fails on demand. It behaves as TCP does:
/// frames keep their order, wait out a short partition, and are lost only with their connection.
class network {
public:
  /// Each frame takes a time between these two, chosen by the world's seed.
  explicit network(world& inside, duration least_delay = std::chrono::microseconds{100},
                   duration most_delay = std::chrono::milliseconds{2});

  /// Starts a node at `NAME:7400`, on a machine of its own. The name of a host that has crashed or
  /// stopped can be used again.
  host start(const std::string& name, node_options options = {});

  /// Ends the host as SIGKILL would: it sends nothing more, and its connections are reset.
  void crash(const host& victim);

  /// Resets the connections between two hosts. They can dial again at once.
  void break_link(const host& one, const host& other);

  /// Lets nothing pass between two hosts until `heal`. Neither is told: each finds out after its
  /// `failure_timeout`.
  void partition(const host& one, const host& other);

  /// The same in one direction only. TCP needs both, so their connections fail as well.
  void partition_one_way(const host& from, const host& to);
  void heal();

  /// Freezes the host as SIGSTOP would, with its connections open.
  void pause(const host& victim);
  void resume(const host& victim);

  void set_delay(duration least, duration most);

private:
  world& world_;
  std::map<std::string, machine*> machines_;
  std::shared_ptr<detail::simulated::fabric> fabric_;
};

} // namespace weir::test
