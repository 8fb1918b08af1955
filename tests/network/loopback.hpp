#pragma once

#include <weir/actors/detail/descriptor.hpp>
#include <weir/actors/error.hpp>

#include <netinet/in.h>
#include <sys/socket.h>

namespace network_test {

inline std::string port_of(const std::string& address) {
  return address.substr(address.rfind(':') + 1);
}

/// A blocking TCP socket. It takes only the port from an address: the host is always 127.0.0.1.
class loopback_socket {
public:
  [[nodiscard]] int get() const noexcept { return socket_.get(); }

  void connect(const std::string& address) const {
    sockaddr_in to = where(address);
    check(::connect(get(), reinterpret_cast<sockaddr*>(&to), sizeof to));
  }

  /// Gives the address that it got. Its connections have small receive buffers.
  [[nodiscard]] std::string listen(const std::string& address) const {
    sockaddr_in at = where(address);
    socklen_t size = sizeof at;
    const int on = 1;
    check(::setsockopt(get(), SOL_SOCKET, SO_REUSEADDR, &on, sizeof on));
    const int buffer_bytes = 65536;
    check(::setsockopt(get(), SOL_SOCKET, SO_RCVBUF, &buffer_bytes, sizeof buffer_bytes));
    check(::bind(get(), reinterpret_cast<sockaddr*>(&at), size));
    check(::listen(get(), SOMAXCONN));
    check(::getsockname(get(), reinterpret_cast<sockaddr*>(&at), &size));
    return "127.0.0.1:" + std::to_string(ntohs(at.sin_port));
  }

private:
  static sockaddr_in where(const std::string& address) {
    return {.sin_family = AF_INET,
            .sin_port = htons(static_cast<std::uint16_t>(std::stoi(port_of(address)))),
            .sin_addr = {htonl(INADDR_LOOPBACK)},
            .sin_zero = {}};
  }

  static void check(int outcome) {
    if (outcome != 0) {
      throw weir::error::from_errno("cannot set up a socket");
    }
  }

  weir::detail::descriptor socket_{::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
};

} // namespace network_test
