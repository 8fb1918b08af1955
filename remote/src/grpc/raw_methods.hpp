#pragma once

#include "sides.hpp"

#include <grpcpp/impl/rpc_service_method.h>
#include <grpcpp/impl/service_type.h>

#include <array>

namespace weir::detail {

/// In the order of `wire::method`.
inline constexpr std::array method_names{"/weir.v1.Node/Find",           "/weir.v1.Node/Ask",
                                         "/weir.v1.Node/Stream",         "/weir.v1.Node/Link",
                                         "/grpc.health.v1.Health/Check", "/weir.v1.Node/Describe",
                                         "/weir.v1.Inspection/Inspect"};

/// Methods of raw frames. On the wire a unary call is a stream of one message each way.
/// Reflection lists each of these objects as one service.
class raw_service final : public grpc::Service {
public:
  /// Returns the method's index.
  int add(const char* name) {
    AddMethod(new grpc::internal::RpcServiceMethod{name, grpc::internal::RpcMethod::BIDI_STREAMING,
                                                   nullptr});
    MarkMethodRaw(count_);
    return count_++;
  }

  void request(int index, server_call& next, grpc::ServerCompletionQueue& queue, void* tag) {
    RequestAsyncBidiStreaming(index, &next.context, &next.stream, &queue, &queue, tag);
  }

private:
  int count_ = 0;
};

/// A method's wait for its next call.
struct raw_method {
  raw_service* service = nullptr;
  int index = 0;
  std::shared_ptr<server_call> next;
  completion arrived;
};

} // namespace weir::detail
