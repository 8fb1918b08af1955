#pragma once

#include "weir/actors/detail/descriptor.hpp"

#include <asio/thread_pool.hpp>

#include <deque>
#include <functional>

namespace weir::detail {

/// Reads the head of one request from each connection, and writes the answer. A client holds no
/// thread while it sends or reads, so slow ones keep no other waiting. Destruction waits for the
/// answers that are being made, and closes every connection.
class http_connections {
public:
  /// From the bytes of a request to those of its answer. It may block.
  using responder = std::function<std::string(const std::string&)>;

  explicit http_connections(responder respond);
  http_connections(const http_connections&) = delete;
  http_connections& operator=(const http_connections&) = delete;
  ~http_connections();

  /// From any thread.
  void add(descriptor socket);

private:
  struct connection;

  void read(const std::shared_ptr<connection>& client);
  void answer(const std::shared_ptr<connection>& client);

  responder respond_;
  asio::thread_pool io_{1}; // Every socket and timer is used only here, as is `open_`.
  asio::thread_pool answering_;
  std::deque<std::weak_ptr<connection>> open_;
};

} // namespace weir::detail
