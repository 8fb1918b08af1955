#include "tcp_socket.hpp"

#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/ioctl.h>

namespace weir::detail {
namespace {

/// Small, since a server holds a few for each of its busy connections.
constexpr int max_piece_bytes = 64 * 1024;

} // namespace

tcp_socket::tcp_socket(descriptor socket, tcp_address peer, duration idle_timeout)
    : socket_{std::move(socket)}, peer_{std::move(peer)}, idle_timeout_{idle_timeout} {
  // The sink gathers small pieces itself, without the delay of Nagle's algorithm.
  set_option(socket_.get(), IPPROTO_TCP, TCP_NODELAY, 1);
  set_option(socket_.get(), SOL_SOCKET, SO_KEEPALIVE, 1);
}

task<int> tcp_socket::connected(time_point deadline) {
  if (const auto woken = co_await socket_.ready(direction::out).until(deadline).as_result();
      !woken) {
    co_return ETIMEDOUT;
  }
  int number = 0;
  socklen_t size = sizeof(number);
  ::getsockopt(socket_.get(), SOL_SOCKET, SO_ERROR, &number, &size);
  co_return number;
}

void tcp_socket::claim(direction way) {
  const std::scoped_lock lock{mutex_};
  if (std::exchange(claimed_[static_cast<std::size_t>(way)], true)) {
    throw error{errc::invalid_argument, "each direction of the connection to " + to_string(peer_)
                                            + " can be run only once"};
  }
  if (way == direction::out) {
    reset_on_close(true); // Even a process that is killed must not seem to have finished.
  }
}

template <class Call>
std::optional<std::size_t> tcp_socket::attempt(Call call) {
  const std::scoped_lock lock{mutex_};
  const ssize_t count = call();
  const int number = errno;
  if (count > 0) {
    active_at_ = now();
    return count;
  }
  if (!failure_ && count < 0 && number != EAGAIN) {
    failure_.emplace(errc::connection_lost, "lost the connection to " + to_string(peer_) + ": "
                                                + std::generic_category().message(number));
  }
  if (failure_) {
    failure_->raise();
  }
  return count == 0 ? std::optional<std::size_t>{0} : std::nullopt;
}

task<std::optional<std::string>> tcp_socket::read() {
  for (;;) {
    int available = 0;
    ::ioctl(socket_.get(), FIONREAD, &available);
    std::string piece(static_cast<std::size_t>(std::clamp(available, 1, max_piece_bytes)), '\0');
    const auto count =
        attempt([&] { return ::recv(socket_.get(), piece.data(), piece.size(), 0); });
    if (count) {
      piece.resize(*count);
      co_return piece.empty() ? std::nullopt : std::optional{std::move(piece)};
    }
    co_await wait(direction::in);
  }
}

task<> tcp_socket::write(std::string bytes) {
  for (std::string_view left = bytes; !left.empty();) {
    const auto count =
        attempt([&] { return ::send(socket_.get(), left.data(), left.size(), MSG_NOSIGNAL); });
    if (count) {
      left.remove_prefix(*count);
    } else {
      co_await wait(direction::out);
    }
  }
}

void tcp_socket::close_outgoing() {
  attempt([this] { return ::shutdown(socket_.get(), SHUT_WR); });
  reset_on_close(false);
}

void tcp_socket::fail(const error& cause) noexcept {
  const std::scoped_lock lock{mutex_};
  if (!failure_) {
    failure_ = cause;
  }
  // This resets at once and wakes both directions, where closing must wait for the last user.
  const sockaddr nowhere{AF_UNSPEC, {}};
  if (::connect(socket_.get(), &nowhere, sizeof(nowhere)) != 0) {
    reset_on_close(true);
    ::shutdown(socket_.get(), SHUT_RD);
  }
}

task<> tcp_socket::wait(direction way) {
  const time_point began = now();
  const auto deadline = [&] {
    const std::scoped_lock lock{mutex_};
    return later(std::max(began, active_at_), idle_timeout_);
  };
  while (now() < deadline()) {
    if (const auto woken = co_await socket_.ready(way).until(deadline()).as_result()) {
      co_return;
    }
  }
  const error idle{errc::timeout, "the connection to " + to_string(peer_) + " was idle for "
                                      + weir::to_string(idle_timeout_)};
  fail(idle);
  idle.raise();
}

void tcp_socket::reset_on_close(bool wanted) const noexcept {
  set_option(socket_.get(), SOL_SOCKET, SO_LINGER, linger{wanted ? 1 : 0, 0});
}

} // namespace weir::detail
