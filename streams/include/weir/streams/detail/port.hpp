#pragma once

#include "weir/actors/detail/descriptor.hpp"
#include "weir/streams/tcp.hpp"

#include <functional>
#include <thread>

namespace weir::detail {

/// An open TCP port for a server that must answer while every actor is busy. It outlasts a shortage
/// of descriptors as a `tcp_listener` does.
class port {
public:
  /// Listens on each of the host's addresses that this machine has. It may block to look a name up,
  /// and throws `errc::io`.
  explicit port(tcp_address wanted);
  port(const port&) = delete;
  port& operator=(const port&) = delete;
  ~port();

  /// The port that was chosen, if any would do.
  [[nodiscard]] std::uint16_t number() const noexcept { return address_.port; }

  /// Once only. A thread of its own calls `take` with each connection, which is non-blocking.
  void serve(std::function<void(descriptor)> take);

private:
  void accept_until_shut(const std::function<void(descriptor)>& take) const;

  tcp_address address_;
  std::vector<descriptor> sockets_;
  std::thread thread_;
};

} // namespace weir::detail
