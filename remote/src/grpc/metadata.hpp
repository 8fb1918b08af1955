#pragma once

#include "weir/actors/error.hpp"

#include <grpcpp/client_context.h>
#include <grpcpp/server_context.h>

// What a call carries besides its frames.
namespace weir::detail {

/// The nearest gRPC status. The exact code goes into a trailer of `context`.
grpc::Status status_of(const error& failure, grpc::ServerContext& context);

/// The reverse of `status_of`, and what gRPC's own failures mean to a node.
error failure_of(const grpc::Status& status, const grpc::ClientContext& context);

/// The name in the other side's verified certificate, or empty without TLS.
std::string certified_name(const std::shared_ptr<const grpc::AuthContext>& authentication);

} // namespace weir::detail
