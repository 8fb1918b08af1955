#include "acceptor.hpp"
#include "reading.hpp"
#include "socket_address.hpp"
#include "tcp_socket.hpp"

#include "weir/actors/detail/log.hpp"
#include "weir/actors/detail/shortage.hpp"

namespace weir {
namespace detail {

bool accept_shortage::explains(int number, const tcp_address& address) {
  if (const auto moment = std::chrono::steady_clock::now();
      is_shortage(number) && moment >= quiet_until_) {
    quiet_until_ = moment + std::chrono::minutes{1};
    log_info("connections to " + to_string(address)
             + " are waiting: " + std::generic_category().message(number));
  }
  return is_shortage(number);
}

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
    if (shortage_.explains(number, address_)) {
      co_await sleep(accept_shortage::retry_after);
    } else {
      // Any other failure belongs to one connection, which has gone.
      co_await socket_->ready(direction::in);
    }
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
    if (detail::descriptor socket = each.listen()) {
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
