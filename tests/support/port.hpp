#pragma once

#include <netinet/in.h>
#include <sys/socket.h>

#include <string>
#include <system_error>

namespace support {

/// A port on 127.0.0.1 for a server that cannot choose its own, or that must find it free again
/// after a restart. A socket that is bound but never listens holds it until this process ends, so
/// the kernel gives it to no one else. A server with `SO_REUSEADDR` can still listen on it.
inline std::string reserve_port() {
  const int holder = ::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
  const int on = 1;
  sockaddr_in at{
      .sin_family = AF_INET, .sin_port = 0, .sin_addr = {htonl(INADDR_LOOPBACK)}, .sin_zero = {}};
  socklen_t size = sizeof at;
  if (holder < 0 || ::setsockopt(holder, SOL_SOCKET, SO_REUSEADDR, &on, sizeof on) != 0
      || ::bind(holder, reinterpret_cast<sockaddr*>(&at), size) != 0
      || ::getsockname(holder, reinterpret_cast<sockaddr*>(&at), &size) != 0) {
    throw std::system_error{errno, std::generic_category(), "cannot reserve a port"};
  }
  return std::to_string(ntohs(at.sin_port));
}

/// The same, as `HOST:PORT`.
inline std::string reserve_address() {
  return "127.0.0.1:" + reserve_port();
}

} // namespace support
