#include "nodes.hpp"

#include <fstream>

namespace network_test {
namespace {

void check_start_fails(errc code, const std::string& text, const weir::node_options& options) {
  check_fails(code, text, [&] { const near_node near{options}; });
}

bool has_ipv6_loopback() {
  const std::string addresses =
      (std::ostringstream{} << std::ifstream{"/proc/net/if_inet6"}.rdbuf()).str();
  return addresses.find("00000000000000000000000000000001") != std::string::npos;
}

TEST_CASE("a node listens on loopback, and is reached by address or by host name") {
  near_node near;
  CHECK(near.node.address().starts_with("127.0.0.1:"));
  for (const std::string host : {"127.0.0.1", "localhost", "[::1]"}) {
    if (host == "[::1]" && !has_ipv6_loopback()) {
      WARN("this machine has no IPv6 loopback");
      continue;
    }
    const far_node far{{"WEIR_NODE_LISTEN=" + host + ":0"}};
    CHECK(far.address.starts_with(host + ':'));
    CHECK(ask(near.find(far.address)).empty());
  }
}

TEST_CASE("a node's refs carry its advertised address") {
  near_node near;
  near_node holder{{.advertise = "localhost:0"}};
  const weir::v1::ActorRef packed = holder.node.pack(holder.system.root().self());
  CHECK(packed.address() == holder.node.address());
  CHECK(packed.address().starts_with("localhost:"));
  CHECK(port_of(packed.address()) != "0");

  holder.node.expose("relay", holder.system.root().self());
  CHECK(near.system.run(near.node.peer(packed.address()).find<weir::protocol<>>("relay")));
  CHECK(near_node{{.advertise = "gateway.example:7"}}.node.address() == "gateway.example:7");
}

TEST_CASE("a port that is in use is an error") {
  const near_node first;
  check_start_fails(errc::io, first.node.address() + ": Address already in use",
                    {.listen = first.node.address()});
}

// The port is taken, so an attempt to bind shows as another error.
TEST_CASE("beyond loopback a node refuses to listen without TLS, before it binds") {
  const near_node first;
  const std::string everywhere = "0.0.0.0:" + port_of(first.node.address());
  check_start_fails(errc::invalid_argument, "needs mutual TLS", {.listen = everywhere});
  check_start_fails(errc::io, "already in use", {.listen = everywhere, .trusted_network = true});
}

TEST_CASE("a malformed address or an impossible timeout is refused") {
  for (const char* address : {"", "7400", "localhost", ":7400", "::1:7400", "a b:1", "a:70000"}) {
    check_start_fails(errc::invalid_argument, "write HOST:PORT", {.listen = address});
  }
  check_start_fails(errc::invalid_argument, "write HOST:PORT", {.advertise = "localhost"});
  check_start_fails(errc::invalid_argument, "failure_timeout must be", {.failure_timeout = 0s});
}

TEST_CASE("a file changes the settings that it names") {
  const support::scratch_folder folder;
  const std::string file = folder.file("node.toml", "\xef\xbb\xbflisten = '[::1]:7400'\r\n"
                                                    "trusted_network = true\r\n"
                                                    "failure_timeout = '1.5s'\r\n"
                                                    "max_message_bytes = '2 MiB'\r\n"
                                                    "max_connections = 1_200\r\n"
                                                    "max_streams_per_peer = 0x10\r\n"
                                                    "[tls]\r\nkey = 'a.key'\r\nauthority = '/b'");
  const weir::node_options options = weir::load_node_options(file, {.resume_grace = 9s});
  CHECK(options.listen == "[::1]:7400");
  CHECK(options.trusted_network);
  CHECK(options.failure_timeout == 1500ms);
  CHECK(options.max_message_bytes == 2 * mib);
  CHECK(options.max_connections == 1200);
  CHECK(options.max_streams_per_peer == 16);
  CHECK(options.tls.key == folder / "a.key");
  CHECK(options.tls.authority == "/b");
  CHECK(options.resume_grace == 9s);
  CHECK(weir::load_node_options(folder.file("empty.toml", "")).listen == "127.0.0.1:0");
}

TEST_CASE("a wrong setting is an error that says where it is and what to write") {
  const support::scratch_folder folder;
  for (const auto& mistake : std::vector<std::pair<std::string, std::string>>{
           {"\nlisen = 'a:1'", "node.toml:2: there is no setting lisen; did you mean listen?"},
           {"failure-timeout = '1s'", "did you mean failure_timeout?"},
           {"key = 'a'", "did you mean tls.key?"},
           {"[tls]\ncert = 'a'", "did you mean tls.certificate?"},
           {"[tls]\nmax_connections = 1", "did you mean max_connections?"},
           {"failure_timeout = 4", "must be a duration with its unit"},
           {"resume_grace = '-1s'", "must be a duration"},
           {"max_connections = 0", "a whole number above 0"},
           {"max_connections = 1.5", "a whole number above 0"},
           {"trusted_network = 'maybe'", "true or false"},
           {"listen = ['a:1']", "must be a single value"},
           {"listen = a:1", "node.toml:1: "}}) {
    check_fails(errc::bad_input, mistake.second,
                [&] { weir::load_node_options(folder.file("node.toml", mistake.first)); });
  }
  check_fails(errc::io, "No such file", [&] { weir::load_node_options(folder / "absent.toml"); });
}

TEST_CASE("the environment overrides the file, and its mistakes are errors too") {
  const support::scratch_folder folder;
  const std::string file = folder.file("node.toml", "advertise = 'file.example:1'");
  CHECK(far_node{{}, {file}}.address == "file.example:1");
  CHECK(far_node{{"WEIR_NODE_ADVERTISE=variable.example:2"}, {file}}.address
        == "variable.example:2");

  support::program mistaken{{WEIR_NETWORK_NODE}, {"WEIR_NODE_TLS_CERT=a"}};
  CHECK(mistaken.wait() == 1);
  CHECK_THAT(mistaken.errors, ContainsSubstring("did you mean WEIR_NODE_TLS_CERTIFICATE?"));
}

} // namespace
} // namespace network_test

// c-ares 1.18, which is gRPC's resolver, leaks a few bytes each time that it looks up "localhost".
// NOLINTNEXTLINE(readability-identifier-naming)
extern "C" const char* __lsan_default_suppressions() {
  return "leak:libcares.so";
}
