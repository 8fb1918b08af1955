find_package(Protobuf REQUIRED)
find_package(fmt REQUIRED)

file(GLOB sources CONFIGURE_DEPENDS src/*.cpp)
weir_add_module(messaging
  SOURCES ${sources}
  PUBLIC weir::settings weir::streams
  PRIVATE fmt::fmt protobuf::libprotobuf weir::supervision)
target_precompile_headers(weir_messaging PRIVATE <weir/actors/context.hpp> <weir/settings.hpp>
  <weir/streams/generator.hpp> <weir/streams/source.hpp> <fmt/format.h> <list> <mutex>)

add_subdirectory(connectors)
