#pragma once

#include "weir/actors/callback.hpp"
#include "weir/streams/source.hpp"

#include <stop_token>
#include <string>

namespace weir {
namespace detail {

class tcp_socket;
class watched;

} // namespace detail

struct tcp_address {
  /// A name, or an IPv4 or IPv6 address. Listen on `0.0.0.0` or `::` to be reached from elsewhere.
  std::string host = "127.0.0.1";

  /// A listener takes 0 to mean any free port.
  std::uint16_t port = 0;
};

/// As in `127.0.0.1:7000` or `[::1]:7000`.
std::string to_string(const tcp_address& address);

struct tcp_options {
  /// For finding the host and connecting to it.
  duration connect_timeout = std::chrono::seconds{10};

  /// A read or write that waits this long, while no byte moves in either direction, fails with
  /// `errc::timeout`, so that a silent peer cannot hold a connection for ever. It may be `forever`.
  duration idle_timeout = std::chrono::minutes{5};
};

/// An open connection. Copies are the same connection, which closes when they and their streams
/// have all gone. Each direction can be run once, in any actor. A connection that breaks fails both
/// with `errc::connection_lost`.
class tcp_connection {
public:
  explicit tcp_connection(std::shared_ptr<detail::tcp_socket> socket) noexcept
      : socket_{std::move(socket)} {}

  /// What the peer sends, in pieces of up to 64 KiB, until it closes its side. It reads one piece
  /// ahead, so a slow consumer slows the peer. Cancelling leaves the other direction open.
  [[nodiscard]] source<std::string> incoming() const;

  /// Sends the bytes, closes this side, and gives their number. It gathers about 256 KiB while the
  /// peer is slow. A stream that fails or is cancelled resets the connection, so that the peer
  /// cannot take a part for the whole.
  [[nodiscard]] sink<std::string, std::uint64_t> outgoing() const;

  /// Breaks the connection now. What has not reached the peer is dropped.
  void reset() const;

  [[nodiscard]] const tcp_address& peer() const noexcept;

private:
  std::shared_ptr<detail::tcp_socket> socket_;
};

struct serve_options {
  /// Each takes a descriptor, so a busy server needs `ulimit -n` above this.
  std::size_t max_connections = 4096;

  /// On request it accepts no more, and ends once the handlers have.
  std::stop_token stop{};
};

/// An open port. Copies are the same port, which closes when they and their streams have all gone.
class tcp_listener {
public:
  tcp_listener(std::shared_ptr<detail::watched> socket, tcp_address address, tcp_options options)
      : socket_{std::move(socket)}, address_{std::move(address)}, options_{options} {}

  /// With the port that was chosen, if any would do.
  [[nodiscard]] const tcp_address& address() const noexcept { return address_; }

  /// Accepts one connection ahead of demand; the rest wait in the kernel's backlog. It never ends.
  /// When the process has no descriptor to spare, it logs that and tries again at intervals.
  [[nodiscard]] source<tcp_connection> connections() const;

  /// Runs `handle` for each connection, in an actor of its own. One that throws has its connection
  /// reset and is reported as a crash, and the others carry on. Cancelling resets the connections
  /// that are being handled.
  [[nodiscard]] task<> serve(callback<tcp_connection> handle, serve_options options = {}) const;

private:
  std::shared_ptr<detail::watched> socket_;
  tcp_address address_;
  tcp_options options_;
};

/// Fails with `errc::io` if the port cannot be had, or `errc::unreachable` for an unknown host.
task<tcp_listener> tcp_listen(tcp_address address = {}, tcp_options options = {});

/// Tries each of the host's addresses in turn, and fails with `errc::unreachable` if none answers.
task<tcp_connection> tcp_connect(tcp_address address, tcp_options options = {});

/// Connects for each run, sends upstream's bytes as `outgoing` does, and meanwhile emits what comes
/// back. It ends once both directions have. Upstream runs in an actor of its own.
flow<std::string, std::string> tcp_client(tcp_address address, tcp_options options = {});

} // namespace weir
