find_package(PkgConfig REQUIRED)
find_package(Protobuf REQUIRED)
find_package(fmt REQUIRED)
find_package(spdlog REQUIRED)
pkg_check_modules(httplib REQUIRED IMPORTED_TARGET GLOBAL cpp-httplib)
pkg_check_modules(prometheus REQUIRED IMPORTED_TARGET GLOBAL prometheus-cpp-core)

include("${CMAKE_CURRENT_SOURCE_DIR}/embed.cmake")
weir_embed(dashboard_files.inc dashboard)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
weir_add_module(observe
  SOURCES ${sources}
  PUBLIC weir::remote PkgConfig::prometheus
  PRIVATE weir::inspection_proto weir::settings weir::supervision
    PkgConfig::httplib fmt::fmt spdlog::spdlog)
target_include_directories(weir_observe PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_precompile_headers(weir_observe PRIVATE
  <weir/v1/inspection.pb.h> <fmt/core.h> <chrono> <deque> <filesystem> <functional> <map> <thread>)
# It runs once a second, so its speed matters less than the time it takes to compile.
target_compile_options(weir_observe PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
