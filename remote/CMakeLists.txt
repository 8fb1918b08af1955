find_package(OpenSSL REQUIRED)
find_package(Protobuf REQUIRED)
find_package(fmt REQUIRED)
find_package(gRPC CONFIG REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
weir_add_module(remote
  SOURCES ${sources}
  PUBLIC weir::proto weir::streams
  PRIVATE OpenSSL::Crypto fmt::fmt gRPC::grpc++ gRPC::grpc++_reflection weir::settings)
target_precompile_headers(weir_remote PRIVATE
  <weir/v1/node.pb.h> <fmt/core.h> <chrono> <deque> <filesystem> <functional> <list> <map> <mutex>)

# The fuzzer in tests/fuzz steers by this module's coverage.
if(WEIR_SANITIZE STREQUAL "address" AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  target_compile_options(weir_remote PRIVATE -fsanitize=fuzzer-no-link)
endif()
