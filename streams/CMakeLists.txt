find_package(OpenSSL REQUIRED)
find_package(fmt REQUIRED)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
weir_add_module(streams
  SOURCES ${sources}
  PUBLIC weir::actors
  PRIVATE OpenSSL::Crypto fmt::fmt)
