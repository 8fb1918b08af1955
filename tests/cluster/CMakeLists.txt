weir_add_proto(counting_proto PROTOS counting.proto)

weir_add_tests(cluster
  SOURCES faults_test.cpp handoff_test.cpp members_test.cpp services_test.cpp sharding_test.cpp
    supervision_test.cpp topics_test.cpp
  LINK counting_proto weir::cluster weir::testkit_remote)

add_library(etcd_server STATIC etcd_server.cpp)
target_include_directories(etcd_server PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(etcd_server PUBLIC weir::actors weir_test_programs)
weir_enable_warnings(etcd_server)

weir_add_tests(registry
  SOURCES registry_test.cpp
  LINK counting_proto etcd_server weir::cluster weir_cluster_proto
  DEPENDS weir)
target_compile_definitions(test-registry PRIVATE WEIR_TOOL="$<TARGET_FILE:weir>")
weir_compile_as_one(test-cluster)

if(TARGET chat)
  weir_add_tests(chat SOURCES chat_test.cpp LINK weir_test_programs DEPENDS chat)
  target_compile_definitions(test-chat PRIVATE CHAT="$<TARGET_FILE:chat>")
endif()

# Simulation is ten times slower under a sanitizer.
if(WEIR_SANITIZE)
  target_compile_definitions(test-cluster PRIVATE SEEDS=20 MEMBERS=40)
else()
  target_compile_definitions(test-cluster PRIVATE SEEDS=300 MEMBERS=200)
endif()

add_subdirectory(chaos)
