#pragma once

#include "loopback.hpp"
#include "servant.hpp"
#include "support/catch.hpp"
#include "support/program.hpp"

#include <weir/actors/system.hpp>

namespace network_test {

using namespace std::literals;
using Catch::Matchers::ContainsSubstring;
using support::strings;
using weir::errc;
using servant_ref = weir::ref<servant_protocol>;

inline constexpr std::size_t mib = std::size_t{1024} * 1024;

/// The program network-node, once it is listening.
struct far_node : support::program {
  explicit far_node(strings environment = {}, strings arguments = {})
      : program{with_program(std::move(arguments)), std::move(environment)} {}

  static strings with_program(strings arguments) {
    arguments.insert(arguments.begin(), WEIR_NETWORK_NODE);
    return arguments;
  }

  std::string address = first_line();
};

/// A node in this process, for use from the test's own thread.
struct near_node {
  explicit near_node(const weir::node_options& options = {}) : node{system.root(), options} {}

  servant_ref find(const std::string& address) {
    return system.run(node.peer(address).find<servant_protocol>("servant"));
  }

  /// Gives each note to `use`, on one of the workers.
  void consume(const std::string& address, std::uint64_t count, std::uint64_t bytes_each,
               const std::function<void(const Note&)>& use) {
    system.run(notes_from(node.peer(address), count, bytes_each) | weir::for_each(use));
  }

  weir::system system{{.workers = 2, .log_events_per_second = 0}};
  weir::node node;
};

inline std::string ask(const servant_ref& servant, const Order& order = {}) {
  return servant.ask(order, 1min).get().text();
}

/// Checks that `attempt` throws this error.
inline void check_fails(errc code, const std::string& text, const std::function<void()>& attempt) {
  const auto failure = weir::detail::guarded(attempt);
  REQUIRE(failure);
  INFO(failure->what());
  CHECK(failure->code() == code);
  CHECK_THAT(failure->what(), ContainsSubstring(text));
}

} // namespace network_test
