find_package(CLI11 REQUIRED)
find_package(OpenSSL REQUIRED)
find_package(fmt REQUIRED)
find_package(gRPC CONFIG REQUIRED)

weir_add_proto(weir_tool_proto PROTOS reflection.proto)
weir_embed(template_files.inc template)

weir_add_program(weir
  SOURCES
    certs.cpp connection.cpp layout_views.cpp load_views.cpp main.cpp messages.cpp scaffold.cpp
    schema.cpp table.cpp
  LINK weir::inspection_proto weir::observe weir_tool_proto
    CLI11::CLI11 OpenSSL::Crypto fmt::fmt gRPC::grpc++)
target_include_directories(weir PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
target_compile_options(weir PRIVATE -O0) # It mostly waits, and CLI11 is slow to optimise.
