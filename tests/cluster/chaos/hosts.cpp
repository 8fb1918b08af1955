#include "hosts.hpp"

#include <fmt/format.h>

#include <unistd.h>

#include <utility>

namespace chaos {
namespace {

constexpr const char* inside = "WEIR_CHAOS_INSIDE";

void run(const std::string& script) {
  support::program shell{{"/bin/sh", "-ec", script}};
  if (shell.wait() != 0) {
    throw std::runtime_error{script + ": " + shell.errors};
  }
}

} // namespace

void leave_the_real_network(char** argv) {
  if (std::getenv(inside) != nullptr) {
    return;
  }
  const char* path = std::getenv("PATH");
  ::setenv("PATH", fmt::format("{}:/usr/sbin:/sbin", path != nullptr ? path : "/usr/bin").c_str(),
           1);
  ::setenv(inside, "1", 1);
  for (const char* how : {"--net", "-nr"}) {
    if (support::program{{"/usr/bin/env", "unshare", how, "ip", "link", "add", "type", "veth"}}
            .wait()
        == 0) {
      std::vector<const char*> command{"unshare", how};
      for (char** each = argv; *each != nullptr; ++each) {
        command.push_back(*each);
      }
      command.push_back(nullptr);
      ::execvp(command[0], const_cast<char**>(command.data()));
    }
  }
  fmt::print(stderr, "chaos: cannot make network namespaces joined by veth here\n");
  std::exit(77);
}

hosts::hosts(std::size_t count) {
  run("echo 1 >/proc/sys/net/ipv4/ip_forward");
  for (std::size_t host = 0; host < count; ++host) {
    support::program& holder = holders_.emplace_back(
        support::strings{"/usr/bin/env", "unshare", "--net", "sh", "-c", "echo; exec cat"});
    holder.await("\n");
    run(fmt::format(R"(ip link add to{0} type veth peer out netns {1}
                       ip address add {2} peer {3} dev to{0}
                       ip link set to{0} up
                       {4} ip address add {3} peer {2} dev out
                       {4} ip link set out up
                       {4} ip link set lo up
                       {4} ip route add default via {2})",
                    host, holder.id(), "192.0.2.254", address(host),
                    fmt::join(launcher(host), " ")));
  }
}

std::string hosts::address(std::size_t host) {
  return fmt::format("192.0.2.{}", host + 1);
}

support::strings hosts::launcher(std::size_t host) const {
  return {"/usr/bin/env", "nsenter", "--net", "--target", std::to_string(holders_[host].id())};
}

void hosts::block(std::size_t from, std::size_t to) {
  run("ip rule add "
      + rules_.emplace_back(fmt::format("from {} to {} blackhole", address(from), address(to))));
}

void hosts::heal() {
  for (const std::string& each : std::exchange(rules_, {})) {
    run("ip rule delete " + each);
  }
}

} // namespace chaos
