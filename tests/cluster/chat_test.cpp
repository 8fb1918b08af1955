#include "support/catch.hpp"
#include "support/program.hpp"

#include <csignal>
#include <sstream>

namespace {

struct chat_node {
  explicit chat_node(const std::string& seed)
      : process{{CHAT, "0"}, {"WEIR_NODE_LISTEN=127.0.0.1:0", "WEIR_CLUSTER_REGISTRY=" + seed}} {
    const std::string line = process.first_line();
    std::istringstream{line} >> address >> address;
    port = std::to_string(std::stoi(line.substr(line.rfind(':') + 1)));
  }

  /// A client, whose input is what it types and whose output is what it sees.
  [[nodiscard]] support::program dial() const {
    return support::program{{"/bin/bash", "-c",
                             "exec 3<>/dev/tcp/127.0.0.1/$0; cat <&0 >&3 2>&3 & exec cat <&3",
                             port}};
  }

  support::program process;
  std::string address;
  std::string port;
};

} // namespace

TEST_CASE("clients of two nodes meet in a room, and miss nothing from when they enter it") {
  const chat_node first{""};
  chat_node second{first.address};
  const std::string prompts = "Your name? (letters and digits)\nWhich room? (letters and digits)\n";

  support::program ann = first.dial();
  ann.feed("ann\nlobby\n");
  ann.await("* ann joined\n");
  support::program bob = second.dial();
  bob.feed("bob\nlobby\nhello\n");
  ann.await("bob: hello\n");
  ann.feed("welcome\n");
  bob.await("ann: welcome\n");
  REQUIRE(bob.output == prompts + "* bob joined\nbob: hello\nann: welcome\n");

  bob.feed("/leave\n");
  ann.await("* bob left\n");
  ::kill(second.process.id(), SIGTERM);
  second.process.wait();
  REQUIRE_THAT(second.process.errors, !Catch::Matchers::ContainsSubstring("dead letter"));
  ann.feed("alone\n");
  ann.await("ann: alone\n");
  REQUIRE(
      ann.output
      == prompts
             + "* ann joined\n* bob joined\nbob: hello\nann: welcome\n* bob left\nann: alone\n");
}
