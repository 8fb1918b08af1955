#pragma once

#include "weir/actors/detail/descriptor.hpp"
#include "weir/streams/tcp.hpp"

#include <sys/socket.h>

namespace weir::detail {

struct socket_address {
  [[nodiscard]] sockaddr* get() noexcept { return reinterpret_cast<sockaddr*>(&storage); }
  [[nodiscard]] tcp_address numeric();

  /// A new non-blocking socket of this family. It is empty, with `errno` set, if none can be had.
  [[nodiscard]] descriptor open() const noexcept;

  /// The same, listening here. This address then has the port that was chosen.
  [[nodiscard]] descriptor listen() noexcept;

  void set_port(std::uint16_t number) noexcept;

  sockaddr_storage storage{};
  socklen_t size = sizeof(storage);
};

/// At least one address, or `errc::unreachable`. It may block. `flags` are for `getaddrinfo`.
result<std::vector<socket_address>> look_up(const tcp_address& address, int flags = 0);

/// The same, with names looked up on the blocking pool.
task<std::vector<socket_address>> resolve(tcp_address address, time_point deadline);

} // namespace weir::detail
