#pragma once

#include "weir/actors/detail/watched.hpp"
#include "weir/streams/tcp.hpp"

namespace weir::detail {

/// What a listener does while there is no descriptor for a connection.
class accept_shortage {
public:
  /// The socket stays ready meanwhile, so waiting for it would spin.
  static constexpr std::chrono::milliseconds retry_after{50};

  /// True if a shortage is why `accept` failed with `number`. It logs that once a minute.
  bool explains(int number, const tcp_address& address);

private:
  time_point quiet_until_;
};

/// Takes connections from a listening socket, as `tcp_listener::connections` describes.
class acceptor {
public:
  acceptor(std::shared_ptr<watched> socket, tcp_address address, tcp_options options) noexcept
      : socket_{std::move(socket)}, address_{std::move(address)}, options_{options} {}

  /// Never empty.
  task<std::optional<tcp_connection>> read();

private:
  std::shared_ptr<watched> socket_;
  tcp_address address_;
  tcp_options options_;
  accept_shortage shortage_;
};

} // namespace weir::detail
