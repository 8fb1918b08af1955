#pragma once

#include "weir/actors/future.hpp"
#include "weir/remote/options.hpp"

#include <map>
#include <memory>
#include <vector>

// Calls to a gRPC service that is not a node's, dialled as a node is.
namespace weir::detail {

struct grpc_service {
  std::string name; ///< For errors.
  std::vector<std::string> endpoints;
  tls_options tls{};
  std::map<std::string, std::string> headers{};
};

/// The replies to one call. Destroying it cancels the call.
class grpc_replies {
public:
  virtual ~grpc_replies() = default;

  /// The next reply. Once there are no more it fails, with `errc::not_found` for that status and
  /// otherwise with `errc::connection_lost`.
  virtual future<std::string> next() = 0;

  virtual void cancel() = 0;
};

/// Calls one of a service's endpoints at a time. For one actor.
class grpc_client {
public:
  virtual ~grpc_client() = default;

  /// Sends one request. A `timeout` of `forever` leaves the call open for a stream of replies.
  virtual std::unique_ptr<grpc_replies> call(const char* method, const std::string& request,
                                             duration timeout) = 0;

  /// Later calls go to the next endpoint.
  virtual void move_on() = 0;
};

/// Throws if an endpoint or a file is bad.
std::unique_ptr<grpc_client> make_grpc_client(grpc_service service);

} // namespace weir::detail
