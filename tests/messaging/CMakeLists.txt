weir_add_proto(messaging_test_proto PROTOS item.proto)

weir_add_tests(messaging
  SOURCES acknowledgement_test.cpp failure_test.cpp records_test.cpp wiring_test.cpp
  LINK messaging_test_proto weir::messaging weir::testkit weir_test_programs)

weir_add_tests(channel-restarts
  SOURCES restarts_test.cpp
  LINK weir::connector_file weir::connector_node weir::testkit_remote weir_test_programs)

set(connectors file node nats kafka sqlite postgres)
list(TRANSFORM connectors PREPEND weir::connector_)
foreach(connector IN LISTS connectors)
  if(NOT TARGET ${connector})
    return()
  endif()
endforeach()

weir_add_tests(connectors
  SOURCES brokers_test.cpp databases_test.cpp every_connector_test.cpp example_test.cpp outside.cpp
    servers.cpp tls_test.cpp
  LINK messaging_test_proto ${connectors} PkgConfig::weir_kafka_client weir_test_programs
  DEPENDS alerts weir)
target_compile_definitions(test-connectors PRIVATE
  ALERTS="$<TARGET_FILE:alerts>" ALERTS_FOLDER="${PROJECT_SOURCE_DIR}/examples/messaging"
  WEIR_TOOL="$<TARGET_FILE:weir>" SANITIZED=$<BOOL:${WEIR_SANITIZE}>)

add_library(c11_threads OBJECT EXCLUDE_FROM_ALL c11_threads.cpp)
if(WEIR_SANITIZE STREQUAL "thread")
  target_link_libraries(test-connectors PRIVATE c11_threads)
endif()
