weir_add_proto(weir_proto PROTOS weir/v1/node.proto weir/v1/refs.proto grpc/health/v1/health.proto)
add_library(weir::proto ALIAS weir_proto)

weir_add_proto(weir_inspection_proto PROTOS weir/v1/inspection.proto)
add_library(weir::inspection_proto ALIAS weir_inspection_proto)
target_compile_options(weir_inspection_proto PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
