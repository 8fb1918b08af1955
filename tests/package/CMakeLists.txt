# A project of its own, which uses an installed Weir.
cmake_minimum_required(VERSION 3.25)
project(user LANGUAGES CXX)

find_package(weir REQUIRED COMPONENTS streams supervision)
if(TARGET protobuf::libprotobuf OR TARGET gRPC::grpc++ OR TARGET weir::remote)
  message(FATAL_ERROR "Local actors and streams should need neither Protobuf nor gRPC")
endif()
add_executable(hello ../../examples/hello.cpp)
target_link_libraries(hello PRIVATE weir::streams weir::supervision)

find_package(weir QUIET COMPONENTS nonesuch)
if(weir_FOUND)
  message(FATAL_ERROR "An unknown component was found")
endif()

# Each public header, alone.
find_package(weir REQUIRED)
file(GLOB_RECURSE headers RELATIVE "${weir_PROTO_DIR}" "${weir_PROTO_DIR}/weir/*.hpp")
list(FILTER headers EXCLUDE REGEX /detail/)
add_library(headers OBJECT)
foreach(header IN LISTS headers)
  file(CONFIGURE OUTPUT "${header}.cpp" CONTENT "#include <${header}>\n")
  target_sources(headers PRIVATE "${PROJECT_BINARY_DIR}/${header}.cpp")
endforeach()
target_link_libraries(headers PRIVATE weir::cluster weir::messaging weir::observe)
add_dependencies(headers hello)
