#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace weir::detail {

struct host_and_port {
  /// Throws `errc::invalid_argument` unless `address` is `HOST:PORT`.
  explicit host_and_port(std::string_view address);

  [[nodiscard]] std::string text() const;

  /// As gRPC wants it. Without a scheme it would ask DNS even about a literal address.
  [[nodiscard]] std::string target() const;

  std::string host;
  std::uint16_t port = 0;
};

} // namespace weir::detail
