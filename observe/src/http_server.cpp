#include "http_server.hpp"

#include "http_connections.hpp"

#include "weir/streams/detail/port.hpp"

#include <httplib.h>

#include <charconv>

namespace weir::detail {
namespace {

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

/// The library parses and writes. Its own sockets would give each client a thread to hold.
class http_protocol : httplib::Server {
public:
  explicit http_protocol(http_server::handler answer) {
    set_default_headers({{"Cache-Control", "no-store"},
                         {"X-Content-Type-Options", "nosniff"},
                         {"Content-Security-Policy",
                          "default-src 'self'; base-uri 'none'; frame-ancestors 'none'"}});
    // Ahead of routing, so that no request's body is ever read.
    set_pre_routing_handler(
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
          return HandlerResponse::Handled;
        });
  }

  std::string respond(const std::string& request) {
    httplib::detail::BufferStream both_ways;
    both_ways.write(request.data(), request.size());
    process(*this, both_ways);
    return both_ways.get_buffer().substr(request.size());
  }

private:
  // Later versions take the addresses of both ends too.
  static void process(auto& self, httplib::Stream& stream) {
    bool closed = false;
    if constexpr (requires { self.process_request(stream, true, closed, nullptr); }) {
      self.process_request(stream, true, closed, nullptr);
    } else {
      self.process_request(stream, "", 0, "", 0, true, closed, nullptr);
    }
  }
};

tcp_address parse_address(const std::string& address) {
  const auto [host, digits] = split_address(address);
  std::uint16_t number = 0;
  if (const auto [end, failure] =
          std::from_chars(digits.data(), digits.data() + digits.size(), number);
      host.empty() || failure != std::errc{} || end != digits.data() + digits.size()) {
    throw error{errc::invalid_argument, '"' + address + "\" is not HOST:PORT"};
  }
  return {host, number};
}

} // namespace

struct http_server::parts {
  parts(tcp_address address, handler answer)
      : protocol{std::move(answer)}, listener{std::move(address)} {
    listener.serve([this](descriptor accepted) { connections.add(std::move(accepted)); });
  }

  http_protocol protocol;
  http_connections connections{
      [this](const std::string& request) { return protocol.respond(request); }};
  port listener;
};

http_server::http_server(const std::string& address, handler answer)
    : parts_{std::make_unique<parts>(parse_address(address), std::move(answer))},
      origin_{"http://" + address.substr(0, address.rfind(':') + 1)
              + std::to_string(parts_->listener.number())} {
}

http_server::~http_server() = default;

} // namespace weir::detail
