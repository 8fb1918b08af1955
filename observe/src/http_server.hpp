#pragma once

#include <functional>
#include <memory>
#include <string>

namespace weir::detail {

struct http_request {
  std::string path;
  std::string host; ///< From the Host header, in lower case, with no port or brackets.
};

struct http_reply {
  int status = 200;
  std::string body{};
  std::string type = "text/plain; charset=utf-8";
};

/// Answers GET and HEAD on a few threads of its own.
class http_server {
public:
  using handler = std::function<http_reply(const http_request&)>;

  /// Throws if `address` is not `HOST:PORT`, or cannot be bound.
  http_server(const std::string& address, handler answer);

  /// Waits for the requests in hand.
  ~http_server();

  /// As in `http://127.0.0.1:9464`.
  [[nodiscard]] const std::string& origin() const noexcept { return origin_; }

private:
  struct parts;

  std::unique_ptr<parts> parts_;
  std::string origin_;
};

} // namespace weir::detail
