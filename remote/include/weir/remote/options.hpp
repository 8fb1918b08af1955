#pragma once

#include "weir/actors/time.hpp"

#include <filesystem>
#include <string>

namespace weir {

/// PEM files, as `weir certs` makes them. Set all three or none.
struct tls_options {
  std::filesystem::path authority{};
  std::filesystem::path certificate{};
  std::filesystem::path key{};
};

struct node_options {
  /// `HOST:PORT`, with an IPv6 address in brackets. Port 0 takes any free one.
  std::string listen = "127.0.0.1:0";

  /// How other nodes reach this one, if not as it listens. Port 0 means the port it listens on.
  std::string advertise{};

  /// Mutual TLS. A node that listens beyond loopback needs this or `trusted_network`.
  tls_options tls{};

  /// Whoever can reach the port may use the node, unchecked and unencrypted.
  bool trusted_network = false;

  /// How long to keep dialling a node that is not there yet.
  duration connect_timeout = std::chrono::seconds{10};

  /// A peer that has been silent for this long is lost.
  duration failure_timeout = std::chrono::seconds{4};

  /// How long a stream waits for its connection to come back.
  duration resume_grace = std::chrono::seconds{3};

  /// How long a stream that was packed into a message waits to be run.
  duration stream_ref_lifetime = std::chrono::minutes{1};

  /// The largest message, reply or element, serialised.
  std::size_t max_message_bytes = std::size_t{16} * 1024 * 1024;

  /// Calls at once on one incoming connection.
  std::size_t max_streams_per_peer = 10'000;

  /// Incoming connections that have a call open.
  std::size_t max_connections = 1000;

  /// Actor messages held for one peer, in each direction.
  std::size_t max_buffered_bytes = std::size_t{256} * 1024 * 1024;
};

/// `options`, changed by the TOML file if one is given, and then by `WEIR_NODE_*` variables such
/// as `WEIR_NODE_LISTEN` and `WEIR_NODE_TLS_KEY`. Keys are the names of the fields, with a `[tls]`
/// table. Durations are written as `"500ms"`, `"4s"` or `"1min"`, and sizes as numbers or as
/// `"16MiB"`. A relative path in the file is relative to the file. An unknown key or a bad value
/// throws `errc::bad_input`.
node_options load_node_options(const std::filesystem::path& file = {}, node_options options = {});

} // namespace weir
