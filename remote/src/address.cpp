#include "address.hpp"

#include "weir/actors/error.hpp"

#include <asio/io_context.hpp>
#include <asio/ip/host_name.hpp>
#include <asio/ip/tcp.hpp>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>

namespace weir::detail {
namespace {

std::optional<asio::ip::address> literal(const std::string& host) {
  asio::error_code not_literal;
  const auto address = asio::ip::make_address(host, not_literal);
  return not_literal ? std::nullopt : std::optional{address};
}

bool is_host_name(std::string_view host) {
  return !host.empty() && std::ranges::all_of(host, [](unsigned char each) {
    return std::isalnum(each) != 0 || each == '.' || each == '-' || each == '_';
  });
}

} // namespace

host_and_port::host_and_port(std::string_view address) {
  const std::size_t colon = std::min(address.rfind(':'), address.size());
  const std::string_view name = address.substr(0, colon);
  const std::string_view digits = address.substr(std::min(colon + 1, address.size()));
  const bool bracketed = name.starts_with('[') && name.ends_with(']');
  host = bracketed ? name.substr(1, name.size() - 2) : name;
  const auto [end, failure] = std::from_chars(digits.begin(), digits.end(), port);
  if (failure != std::errc{} || end != digits.end()
      || !(bracketed ? literal(host).has_value() : is_host_name(host))) {
    throw error{
        errc::invalid_argument,
        fmt::format("\"{}\" is not an address: write HOST:PORT, as in 127.0.0.1:7400 or [::1]:7400",
                    address)};
  }
}

std::string host_and_port::text() const {
  return host.find(':') == std::string::npos ? fmt::format("{}:{}", host, port)
                                             : fmt::format("[{}]:{}", host, port);
}

std::string host_and_port::target() const {
  const auto address = literal(host);
  return (!address ? "dns:///" : address->is_v4() ? "ipv4:" : "ipv6:") + text();
}

void check_listening(const node_options& options) {
  const host_and_port wanted{options.listen};
  const auto refuse = [&](errc code, const std::string& why) {
    throw error{code, fmt::format("cannot listen on {}: {}", options.listen, why)};
  };
  asio::io_context io;
  asio::error_code failure;
  const auto found = asio::ip::tcp::resolver{io}.resolve(
      wanted.host, std::to_string(wanted.port), asio::ip::tcp::resolver::numeric_service, failure);
  const bool exposed = std::any_of(found.begin(), found.end(), [](const auto& each) {
    return !each.endpoint().address().is_loopback();
  });
  if (exposed && options.tls.key.empty() && !options.trusted_network) {
    refuse(errc::invalid_argument, "beyond loopback a node needs mutual TLS (see `weir certs`), or "
                                   "trusted_network = true if anyone who can reach it may use it");
  }
  if (failure) {
    refuse(errc::io, failure.message());
  }
}

std::string advertised(const node_options& options, const std::string& bound) {
  host_and_port address{options.advertise.empty() ? bound : options.advertise};
  if (address.port == 0) {
    address.port = host_and_port{bound}.port;
  }
  if (const auto numeric = literal(address.host); numeric && numeric->is_unspecified()) {
    address.host = asio::ip::host_name();
  }
  return address.text();
}

} // namespace weir::detail
