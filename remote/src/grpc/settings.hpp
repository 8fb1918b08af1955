#pragma once

#include "weir/actors/detail/descriptor.hpp"
#include "weir/remote/options.hpp"

#include <grpcpp/security/credentials.h>
#include <grpcpp/security/server_credentials.h>
#include <grpcpp/server_builder.h>
#include <grpcpp/support/channel_arguments.h>

namespace weir::detail {

/// For a channel that makes one attempt at each call, on a connection of its own.
grpc::ChannelArguments direct_dialling();

/// A node's options in gRPC's terms.
class grpc_settings {
public:
  explicit grpc_settings(const node_options& options);

  void apply_to(grpc::ServerBuilder& builder) const;

  /// Sets what gRPC sets on a connection that it has accepted itself.
  void apply_to(const descriptor& accepted) const;

  std::shared_ptr<grpc::ServerCredentials> server_credentials;
  std::shared_ptr<grpc::ChannelCredentials> channel_credentials;
  grpc::ChannelArguments channel_arguments;

private:
  [[nodiscard]] int ping_timeout_ms() const {
    return failure_timeout_ms_ - failure_timeout_ms_ / 4;
  }

  std::vector<std::pair<const char*, int>> both_sides_;
  int failure_timeout_ms_;
};

} // namespace weir::detail
