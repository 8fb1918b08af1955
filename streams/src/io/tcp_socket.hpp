#pragma once

#include "weir/actors/detail/watched.hpp"
#include "weir/streams/tcp.hpp"

#include <sys/socket.h>

#include <array>
#include <mutex>

namespace weir::detail {

/// One connection, which its two directions may use from different actors.
class tcp_socket {
public:
  tcp_socket(descriptor socket, tcp_address peer, duration idle_timeout);

  /// Waits for a `connect` that is under way, and gives its `errno` or 0.
  task<int> connected(time_point deadline);

  /// Throws if this direction has been run before.
  void claim(direction way);

  /// Empty once the peer has closed its side.
  task<std::optional<std::string>> read();
  task<> write(std::string bytes);
  void close_outgoing();

  /// Resets the connection. Both directions then fail, with the first cause that it had.
  void fail(const error& cause) noexcept;

  [[nodiscard]] const tcp_address& peer() const noexcept { return peer_; }

private:
  /// Makes one system call. Empty if it would have blocked.
  template <class Call>
  std::optional<std::size_t> attempt(Call call);

  task<> wait(direction way);
  void reset_on_close(bool wanted) const noexcept;

  watched socket_;
  tcp_address peer_;
  duration idle_timeout_;

  // The kernel reports a reset to one call only, and a later read looks like a clean end. So the
  // lock covers each call together with the noting of its failure.
  std::mutex mutex_;
  std::optional<error> failure_;
  time_point active_at_;
  std::array<bool, 2> claimed_{};
};

template <class Value>
void set_option(int socket, int level, int name, const Value& value) noexcept {
  ::setsockopt(socket, level, name, &value, sizeof(value));
}

} // namespace weir::detail
