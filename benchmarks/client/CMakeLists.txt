# The connector workloads, on Weir and on the bare libraries, if all of those are installed.
foreach(name IN ITEMS nats kafka sqlite postgres)
  if(NOT TARGET weir::connector_${name})
    return()
  endif()
  list(APPEND connectors weir::connector_${name})
  list(APPEND libraries PkgConfig::weir_${name}_client)
endforeach()

add_library(bench_servers STATIC
  "${PROJECT_SOURCE_DIR}/tests/messaging/servers.cpp" "${PROJECT_SOURCE_DIR}/tests/support/program.cpp")
target_compile_features(bench_servers PUBLIC cxx_std_20)
target_compile_options(bench_servers PRIVATE -O0)
target_link_libraries(bench_servers PRIVATE PkgConfig::weir_kafka_client)

weir_add_program(bench-client
  SOURCES brokers.cpp main.cpp node.cpp storage.cpp
  LINK bench_harness bench_servers ${libraries} weir::messaging weir::remote weir_channel_proto)
add_dependencies(weir_benchmarks bench-client)

target_sources(bench-weir PRIVATE ../weir/connectors.cpp)
target_compile_definitions(bench-weir PRIVATE WITH_CONNECTORS)
target_link_libraries(bench-weir PRIVATE
  bench_servers ${connectors} weir::connector_file weir::connector_node)
