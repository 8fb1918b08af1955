#pragma once

#include "weir/remote/options.hpp"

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

/// Throws if the node may not listen where `options` say.
void check_listening(const node_options& options);

/// What to tell other nodes, given where this one is bound.
std::string advertised(const node_options& options, const std::string& bound);

} // namespace weir::detail
