#include "acceptor.hpp"
#include "reading.hpp"
#include "socket_address.hpp"
#include "tcp_socket.hpp"

#include "weir/actors/detail/log.hpp"

namespace weir {
namespace detail {
namespace {

/// The socket stays ready while a connection cannot be accepted, so waiting for it would spin.
constexpr std::chrono::milliseconds retry_after{50};

constexpr std::chrono::minutes report_every{1};

bool is_shortage(int number) noexcept {
  return number == EMFILE || number == ENFILE || number == ENOBUFS || number == ENOMEM;
}

} // namespace

task<std::optional<tcp_connection>> acceptor::read() {
  for (;;) {
    socket_address peer;
    descriptor accepted{
        ::accept4(socket_->get(), peer.get(), &peer.size, SOCK_NONBLOCK | SOCK_CLOEXEC)};
    const int number = errno;
    if (accepted) {
      co_return tcp_connection{
          std::make_shared<tcp_socket>(std::move(accepted), peer.numeric(), options_.idle_timeout)};
    }
    if (number == EINVAL || number == EBADF) {
      throw error::from_errno("cannot accept on " + to_string(address_));
    }
    if (is_shortage(number)) {
      report_shortage(number);
      co_await sleep(retry_after);
    } else {
      // Any other failure belongs to one connection, which has gone.
      co_await socket_->ready(direction::in);
    }
  }
}

void acceptor::report_shortage(int number) {
  if (now() >= quiet_until_) {
    quiet_until_ = now() + report_every;
    log_info("connections to " + to_string(address_)
             + " are waiting: " + std::generic_category().message(number));
  }
}

} // namespace detail

source<tcp_connection> tcp_listener::connections() const {
  return detail::read_with<detail::acceptor>(socket_, address_, options_);
}

task<tcp_listener> tcp_listen(tcp_address address, tcp_options options) {
  auto candidates = co_await detail::resolve(address, later(now(), options.connect_timeout));
  int number = 0;
  for (detail::socket_address& each : candidates) {
    detail::descriptor socket = each.open();
    if (socket) {
      // A server that restarts must not wait for its old connections to time out.
      detail::set_option(socket.get(), SOL_SOCKET, SO_REUSEADDR, 1);
    }
    if (socket && ::bind(socket.get(), each.get(), each.size) == 0
        && ::listen(socket.get(), SOMAXCONN) == 0
        && ::getsockname(socket.get(), each.get(), &each.size) == 0) {
      co_return tcp_listener{std::make_shared<detail::watched>(std::move(socket)), each.numeric(),
                             options};
    }
    number = errno;
    if (number == EADDRINUSE) {
      break; // Taking the name's next address would split its clients between two servers.
    }
  }
  throw error{errc::io, "cannot listen on " + to_string(address) + ": "
                            + std::generic_category().message(number)};
}

} // namespace weir
