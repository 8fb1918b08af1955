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

  sockaddr_storage storage{};
  socklen_t size = sizeof(storage);
};

/// At least one address, or `errc::unreachable`. Names are looked up on the blocking pool.
task<std::vector<socket_address>> resolve(tcp_address address, time_point deadline);

} // namespace weir::detail
