find_package(fmt REQUIRED)

set(protos "${PROJECT_SOURCE_DIR}/proto")
weir_add_proto(weir_cluster_proto
  PROTOS "${protos}/weir/v1/cluster.proto" "${protos}/weir/etcd/etcd.proto" IMPORT_DIR "${protos}")

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
weir_add_module(cluster
  SOURCES ${sources}
  PUBLIC weir::remote weir::supervision
  PRIVATE fmt::fmt weir::settings weir_cluster_proto)
target_precompile_headers(weir_cluster PRIVATE
  <weir/v1/cluster.pb.h> <weir/actors.hpp> <weir/remote.hpp> <fmt/core.h> <deque> <map> <set>)
