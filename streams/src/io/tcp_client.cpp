#include "reading.hpp"
#include "socket_address.hpp"
#include "tcp_socket.hpp"

namespace weir {
namespace {

using detail::tcp_socket;

task<std::shared_ptr<tcp_socket>> connect_socket(tcp_address address, tcp_options options) {
  const time_point deadline = later(now(), options.connect_timeout);
  auto candidates = co_await detail::resolve(address, deadline);
  auto left = static_cast<duration::rep>(candidates.size());
  int number = 0;
  for (detail::socket_address& each : candidates) {
    // An address that swallows packets must leave time for the others.
    const time_point share = later(now(), (deadline - now()) / left--);
    detail::descriptor opened = each.open();
    if (!opened || (::connect(opened.get(), each.get(), each.size) != 0 && errno != EINPROGRESS)) {
      number = errno;
      continue;
    }
    auto socket =
        std::make_shared<tcp_socket>(std::move(opened), each.numeric(), options.idle_timeout);
    number = co_await socket->connected(share);
    if (number == 0) {
      co_return socket;
    }
  }
  throw error{errc::unreachable, "cannot connect to " + to_string(address) + ": "
                                     + std::generic_category().message(number)};
}

task<> send_all(source<std::string> upstream, std::shared_ptr<tcp_socket> socket,
                promise<void> sent) {
  try {
    co_await (std::move(upstream) | tcp_connection{socket}.outgoing());
    sent.set();
  } catch (...) {
    const error cause = error::from(std::current_exception());
    socket->fail(cause);
    sent.fail(cause);
  }
}

class exchange {
public:
  exchange(source<std::string> upstream, tcp_address address, tcp_options options, run_scope& scope)
      : upstream_{std::move(upstream)}, address_{std::move(address)}, options_{options},
        scope_{&scope} {}

  task<std::optional<std::string>> read() {
    if (!socket_) {
      socket_ = co_await connect_socket(address_, options_);
      auto [done, outcome] = make_promise<>();
      sent_ = std::move(outcome);
      sender_ = scope_->spawn(send_all(upstream_, socket_, std::move(done)));
    }
    auto piece = co_await socket_->read();
    if (!piece) {
      co_await std::move(sent_); // The peer may have closed its side and still be reading.
    }
    co_return piece;
  }

private:
  source<std::string> upstream_;
  tcp_address address_;
  tcp_options options_;
  run_scope* scope_;
  std::shared_ptr<tcp_socket> socket_;
  future<> sent_{nullptr};
  stop_guard sender_;
};

} // namespace

task<tcp_connection> tcp_connect(tcp_address address, tcp_options options) {
  co_return tcp_connection{co_await connect_socket(std::move(address), options)};
}

flow<std::string, std::string> tcp_client(tcp_address address, tcp_options options) {
  return operation{[address = std::move(address), options](source<std::string> upstream) {
    return pipeline{[address, options, upstream = std::move(upstream)](run_scope& scope) {
      return detail::reading<exchange>{scope, upstream, address, options, scope};
    }};
  }};
}

} // namespace weir
