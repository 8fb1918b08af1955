#pragma once

#include "watched.hpp"

#include "weir/streams/tcp.hpp"

namespace weir::detail {

/// Takes connections from a listening socket, as `tcp_listener::connections` describes.
class acceptor {
public:
  acceptor(std::shared_ptr<watched> socket, tcp_address address, tcp_options options) noexcept
      : socket_{std::move(socket)}, address_{std::move(address)}, options_{options} {}

  /// Never empty.
  task<std::optional<tcp_connection>> read();

private:
  void report_shortage(int number);

  std::shared_ptr<watched> socket_;
  tcp_address address_;
  tcp_options options_;
  time_point quiet_until_;
};

} // namespace weir::detail
