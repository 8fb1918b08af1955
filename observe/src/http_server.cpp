#include "http_server.hpp"

#include "weir/actors/error.hpp"

#include <httplib.h>

#include <charconv>

namespace weir::detail {
namespace {

constexpr std::size_t http_threads = 4;

/// Splits `HOST`, `HOST:PORT` or `[HOST]:PORT`.
std::pair<std::string, std::string> split_address(const std::string& address) {
  const std::size_t colon = address.ends_with(']') ? std::string::npos : address.rfind(':');
  std::string host = address.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) {
    host = host.substr(1, host.size() - 2);
  }
  std::ranges::transform(host, host.begin(), [](unsigned char each) { return std::tolower(each); });
  return {host, colon == std::string::npos ? "" : address.substr(colon + 1)};
}

void configure(httplib::Server& server) {
  server.new_task_queue = [] { return new httplib::ThreadPool{http_threads}; };
  // The library's default is SO_REUSEPORT, with which two nodes would share a port.
  server.set_socket_options([](socket_t socket) {
    const int on = 1;
    ::setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &on, sizeof(on));
  });
  // An idle connection would hold one of the threads, and the node's shutdown.
  server.set_keep_alive_max_count(1).set_keep_alive_timeout(1).set_read_timeout(2);
  server.set_default_headers(
      {{"Cache-Control", "no-store"},
       {"X-Content-Type-Options", "nosniff"},
       {"Content-Security-Policy", "default-src 'self'; base-uri 'none'; frame-ancestors 'none'"}});
}

} // namespace

http_server::http_server(const std::string& address, handler answer)
    : server_{std::make_unique<httplib::Server>()} {
  const auto [host, digits] = split_address(address);
  std::uint16_t wanted = 0;
  if (const auto [end, failure] =
          std::from_chars(digits.data(), digits.data() + digits.size(), wanted);
      host.empty() || failure != std::errc{} || end != digits.data() + digits.size()) {
    throw error{errc::invalid_argument, '"' + address + "\" is not HOST:PORT"};
  }
  configure(*server_);
  // Ahead of routing, so that no request's body is ever read.
  server_->set_pre_routing_handler(
      [answer = std::move(answer)](const httplib::Request& request, httplib::Response& response) {
        http_reply reply{405, "only GET is served\n"};
        if (request.method == "GET" || request.method == "HEAD") {
          const auto thrown = guarded([&] {
            reply = answer({request.path, split_address(request.get_header_value("Host")).first});
          });
          reply = thrown ? http_reply{503, std::string{thrown->what()} + '\n'} : std::move(reply);
        }
        response.status = reply.status;
        response.set_content(reply.body, reply.type);
        return httplib::Server::HandlerResponse::Handled;
      });
  const int port = wanted == 0                           ? server_->bind_to_any_port(host)
                   : server_->bind_to_port(host, wanted) ? wanted
                                                         : -1;
  if (port < 0) {
    throw error::from_errno("cannot listen on " + address);
  }
  origin_ = "http://" + address.substr(0, address.rfind(':') + 1) + std::to_string(port);
  thread_ = std::thread{[this] { server_->listen_after_bind(); }};
  while (!server_->is_running()) { // Until then, `stop` would do nothing.
    std::this_thread::yield();
  }
}

http_server::~http_server() {
  server_->stop();
  thread_.join();
}

} // namespace weir::detail
