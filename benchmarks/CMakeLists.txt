find_package(CAF REQUIRED)
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

# The driver runs the programs named bench-SYSTEM that lie beside it.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY "${PROJECT_BINARY_DIR}/bin")

add_library(bench_harness STATIC support/child_process.cpp support/harness.cpp)
target_compile_features(bench_harness PUBLIC cxx_std_20)
target_link_libraries(bench_harness PUBLIC fmt::fmt)
# Only for quoted includes: the folders caf/, grpc/ and weir/ must not shadow those libraries.
target_compile_options(bench_harness PUBLIC "-iquote${CMAKE_CURRENT_SOURCE_DIR}")
weir_enable_warnings(bench_harness)

weir_add_proto(bench_proto PROTOS support/reading.proto)
weir_add_proto(bench_feed_proto PROTOS grpc/feed.proto GRPC)
target_link_libraries(bench_feed_proto PUBLIC bench_proto)

weir_add_program(bench
  SOURCES driver/chart.cpp driver/main.cpp driver/measure.cpp driver/report.cpp
  LINK bench_harness CLI11::CLI11)
target_compile_options(bench PRIVATE -O0) # it only waits, and CLI11 is slow to optimise

weir_add_program(bench-loop SOURCES loop/main.cpp LINK bench_harness)
weir_add_program(bench-caf
  SOURCES caf/main.cpp caf/messaging.cpp caf/spawning.cpp
  LINK bench_harness CAF::core)

function(add_grpc_peer name batch_size)
  weir_add_program(bench-${name} SOURCES grpc/main.cpp LINK bench_harness bench_feed_proto)
  target_compile_definitions(bench-${name} PRIVATE BATCH_SIZE=${batch_size})
endfunction()
add_grpc_peer(grpc 1)
add_grpc_peer(grpc-batched 1000)

configure_file(erlang/launch.in "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/bench-erlang" @ONLY)

function(add_java_peer name main_class packages libraries)
  configure_file(java/launch.in "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/bench-${name}" @ONLY)
endfunction()
add_java_peer(jdk JdkPeer "default-jdk-headless" "")
add_java_peer(rxjava RxJavaPeer
  "default-jdk-headless, librx-java and libreactive-streams-java" "rxjava reactive-streams")

add_subdirectory(weir)

add_custom_target(weir_benchmarks)
add_dependencies(weir_benchmarks
  bench bench-caf bench-grpc bench-grpc-batched bench-loop bench-weir)

add_subdirectory(client)
add_subdirectory(sweep)
