#include "weir/streams/detail/port.hpp"

#include "acceptor.hpp"
#include "socket_address.hpp"

#include <poll.h>

#include <set>

namespace weir::detail {

port::port(tcp_address wanted) : address_{std::move(wanted)} {
  const std::string action = "cannot listen on " + to_string(address_);
  auto found = look_up(address_);
  if (!found) {
    throw error{errc::io, action + ": " + found.error().what()};
  }
  std::optional<error> failure;
  std::set<std::string> hosts;
  for (socket_address& each : *found) {
    if (!hosts.insert(each.numeric().host).second) {
      continue;
    }
    each.set_port(address_.port);
    if (descriptor socket = each.listen()) {
      sockets_.push_back(std::move(socket));
      address_.port = each.numeric().port;
    } else if (errno == EADDRNOTAVAIL || errno == EAFNOSUPPORT) {
      failure = error::from_errno(action);
    } else {
      throw error::from_errno(action);
    }
  }
  if (failure && sockets_.empty()) {
    failure->raise();
  }
}

port::~port() {
  for (const descriptor& each : sockets_) {
    ::shutdown(each.get(), SHUT_RDWR);
  }
  if (thread_.joinable()) {
    thread_.join();
  }
}

void port::serve(std::function<void(descriptor)> take) {
  thread_ = std::thread{[this, take = std::move(take)] {
    ::pthread_setname_np(::pthread_self(), "weir-accept");
    accept_until_shut(take);
  }};
}

void port::accept_until_shut(const std::function<void(descriptor)>& take) const {
  std::vector<pollfd> watched;
  watched.reserve(sockets_.size());
  for (const descriptor& each : sockets_) {
    watched.push_back({each.get(), POLLIN, 0});
  }
  for (accept_shortage shortage;;) {
    if (::poll(watched.data(), watched.size(), -1) < 0) {
      std::this_thread::sleep_for(accept_shortage::retry_after);
      continue;
    }
    for (const pollfd& each : watched) {
      if ((each.revents & POLLHUP) != 0) {
        return;
      }
      if (descriptor accepted{::accept4(each.fd, nullptr, nullptr, SOCK_NONBLOCK | SOCK_CLOEXEC)}) {
        guarded([&] { take(std::move(accepted)); }); // A failure closes only that connection.
      } else if (shortage.explains(errno, address_)) {
        std::this_thread::sleep_for(accept_shortage::retry_after);
      }
    }
  }
}

} // namespace weir::detail
