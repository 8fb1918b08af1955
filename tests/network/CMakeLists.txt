if(NOT TARGET weir) # The tool, which makes the certificates.
  return()
endif()
find_package(gRPC CONFIG REQUIRED)

weir_add_proto(network_test_proto PROTOS note.proto)
weir_add_program(network-node SOURCES network_node.cpp LINK network_test_proto weir::remote)
target_compile_options(network-node PRIVATE -O1)

weir_add_tests(network
  SOURCES access_test.cpp faults_test.cpp settings_test.cpp
  LINK network_test_proto weir::remote weir_test_programs gRPC::grpc++
  DEPENDS network-node weir)
target_compile_definitions(test-network PRIVATE
  "WEIR_NETWORK_NODE=\"$<TARGET_FILE:network-node>\"" "WEIR_TOOL=\"$<TARGET_FILE:weir>\"")

# Node.js does not see what a sanitizer is for, so once is enough.
if(TARGET example-node-server AND NOT WEIR_SANITIZE)
  add_dependencies(weir_tests example-node-server)
  add_test(NAME example-node-client COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/node_client"
    $<TARGET_FILE:example-node-server> "${PROJECT_SOURCE_DIR}" "${CMAKE_CURRENT_BINARY_DIR}/node")
  set_tests_properties(example-node-client PROPERTIES TIMEOUT 180)
endif()
