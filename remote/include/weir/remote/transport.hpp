#pragma once

#include "weir/actors/error.hpp"
#include "weir/actors/time.hpp"

#include <functional>
#include <memory>

// The seam between a node and the network: gRPC by default, and the test kit's in a simulation.
// Any thread may call these. No member calls a listener before it returns.
namespace weir::wire {

enum class method : std::uint8_t { find, ask, stream, link, health, describe, inspect };

/// A code from a newer node that this one does not know is `errc::failed`.
constexpr errc errc_from(std::uint64_t code) noexcept {
  return code >= 1 && code <= static_cast<std::uint64_t>(errc::bad_input) ? static_cast<errc>(code)
                                                                          : errc::failed;
}

using frame = std::shared_ptr<const std::string>;

/// Hears one call's events, one at a time. It must not block.
class call_listener {
public:
  virtual ~call_listener() = default;

  virtual void received(std::string bytes) = 0;

  /// Everything that was sent has left.
  virtual void drained() {}

  /// On the server: nothing more will be received.
  virtual void input_closed() {}

  /// The last event. A connection that broke or was never made is `errc::connection_lost`.
  virtual void ended(const result<void>& outcome) = 0;
};

/// Frames in both directions, in order. It lasts until it has ended, whoever holds it.
class call {
public:
  virtual ~call() = default;

  virtual void start(std::shared_ptr<call_listener> listener) = 0;
  virtual void send(frame bytes) = 0;

  /// Closes this direction after what has been sent. On the server that ends the call.
  virtual void finish(result<void> outcome = {}) = 0;

  /// Ends the call at once, as a broken connection would.
  virtual void cancel() = 0;

  [[nodiscard]] virtual std::size_t unsent_bytes() const = 0;

  /// The name in the other side's verified certificate, or empty without TLS.
  [[nodiscard]] virtual std::string caller() const = 0;
};

struct incoming_call {
  wire::method method;
  std::shared_ptr<wire::call> call;
  std::string connection; ///< The same for the calls that share one.
  duration timeout;
};

class transport {
public:
  virtual ~transport() = default;

  /// Binds, and returns the address. Calls wait until `serve`.
  virtual std::string listen() = 0;

  /// `accept` must start each call. It is dropped on `close`.
  virtual void serve(std::function<void(incoming_call)> accept) = 0;

  /// One attempt. Gives null once the transport has closed.
  virtual std::shared_ptr<call> dial(const std::string& address, method which) = 0;

  /// Lets calls end for up to `patience`, and cancels the rest. It may block.
  virtual void close(duration patience) noexcept = 0;
};

} // namespace weir::wire
