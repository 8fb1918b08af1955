#pragma once

#include "weir/actors/future.hpp"
#include "weir/remote/options.hpp"

#include <memory>
#include <vector>

namespace weir::detail {

/// One gRPC call to etcd. Destroying it cancels it.
class etcd_call {
public:
  virtual ~etcd_call() = default;

  /// The next reply. Once there are no more it fails, with `errc::not_found` for that status and
  /// otherwise with `errc::connection_lost`.
  virtual future<std::string> next() = 0;

  virtual void cancel() = 0;
};

/// Calls one member of an etcd cluster at a time. For one actor.
class etcd_client {
public:
  virtual ~etcd_client() = default;

  /// Sends one request. A `timeout` of `forever` leaves the call open for a watch.
  virtual std::unique_ptr<etcd_call> call(const char* method, const std::string& request,
                                          duration timeout) = 0;

  /// Counts the moves, so that calls which fail together make only one.
  [[nodiscard]] virtual std::uint64_t turn() const noexcept = 0;

  /// Moves to the next endpoint, unless it has since `turn`.
  virtual void move_on(std::uint64_t turn) = 0;
};

/// Throws if an endpoint or a file is bad.
std::unique_ptr<etcd_client> make_etcd_client(const std::vector<std::string>& endpoints,
                                              const tls_options& tls);

} // namespace weir::detail
