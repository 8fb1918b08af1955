weir_add_proto(weir_proto PROTOS weir/v1/node.proto weir/v1/refs.proto grpc/health/v1/health.proto)
add_library(weir::proto ALIAS weir_proto)
