#include "socket_address.hpp"

#include "tcp_socket.hpp"

#include "weir/actors/blocking.hpp"
#include "weir/actors/detail/shortage.hpp"

#include <netdb.h>

#include <array>
#include <cstring>

namespace weir {
namespace detail {
namespace {

error not_found(const std::string& host, const std::string& reason) {
  return {errc::unreachable, "cannot find the host \"" + host + "\": " + reason};
}

} // namespace

result<std::vector<socket_address>> look_up(const tcp_address& address, int flags) {
  addrinfo hints{};
  hints.ai_socktype = SOCK_STREAM;
  hints.ai_flags = AI_NUMERICSERV | flags;
  addrinfo* first = nullptr;
  if (const int code =
          ::getaddrinfo(address.host.c_str(), std::to_string(address.port).c_str(), &hints, &first);
      code != 0) {
    // A C library that cannot open its configuration says that there is no such name.
    const bool in_errno = code == EAI_SYSTEM || !has_spare_descriptors(1);
    return tl::make_unexpected(not_found(
        address.host, in_errno ? std::generic_category().message(errno) : ::gai_strerror(code)));
  }
  const std::unique_ptr<addrinfo, void (*)(addrinfo*)> owner{first, &::freeaddrinfo};
  std::vector<socket_address> found;
  for (const addrinfo* each = first; each != nullptr; each = each->ai_next) {
    socket_address& one = found.emplace_back();
    one.size = each->ai_addrlen;
    std::memcpy(&one.storage, each->ai_addr, one.size);
  }
  return found;
}

tcp_address socket_address::numeric() {
  std::array<char, NI_MAXHOST> host{};
  std::array<char, NI_MAXSERV> port{};
  ::getnameinfo(get(), size, host.data(), host.size(), port.data(), port.size(),
                NI_NUMERICHOST | NI_NUMERICSERV);
  return {host.data(), static_cast<std::uint16_t>(std::strtoul(port.data(), nullptr, 10))};
}

descriptor socket_address::open() const noexcept {
  return descriptor{::socket(storage.ss_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0)};
}

descriptor socket_address::listen() noexcept {
  descriptor socket = open();
  if (!socket) {
    return {};
  }
  // A server that restarts must not wait for its old connections to time out.
  set_option(socket.get(), SOL_SOCKET, SO_REUSEADDR, 1);
  if (::bind(socket.get(), get(), size) != 0 || ::listen(socket.get(), SOMAXCONN) != 0
      || ::getsockname(socket.get(), get(), &size) != 0) {
    return {};
  }
  return socket;
}

void socket_address::set_port(std::uint16_t number) noexcept {
  (storage.ss_family == AF_INET ? reinterpret_cast<sockaddr_in*>(&storage)->sin_port
                                : reinterpret_cast<sockaddr_in6*>(&storage)->sin6_port) =
      htons(number);
}

task<std::vector<socket_address>> resolve(tcp_address address, time_point deadline) {
  if (address.host.empty()) {
    throw not_found(address.host, "give a name, or 0.0.0.0 to listen on every interface");
  }
  if (auto literal = look_up(address, AI_NUMERICHOST)) {
    co_return std::move(*literal);
  }
  auto call = blocking([address] { return value_or_raise(look_up(address)); });
  auto found = co_await std::move(call).until(deadline).as_result();
  if (!found && found.error().code() == errc::timeout) {
    throw not_found(address.host, "the look-up timed out");
  }
  co_return value_or_raise(std::move(found));
}

} // namespace detail

std::string to_string(const tcp_address& address) {
  const bool bracketed = address.host.find(':') != std::string::npos;
  return (bracketed ? "[" + address.host + "]" : address.host) + ":" + std::to_string(address.port);
}

} // namespace weir
