if(NOT TARGET weir) # The tool.
  return()
endif()

weir_add_proto(observe_test_proto PROTOS shop.proto)
weir_add_program(observed-node SOURCES observed_node.cpp
  LINK observe_test_proto weir::observe weir::supervision)
target_compile_options(observed-node PRIVATE -O1)

weir_add_tests(observe
  SOURCES cluster_test.cpp http_test.cpp inspection_test.cpp support.cpp tool_test.cpp trace_test.cpp
  LINK observe_test_proto weir::cluster weir::inspection_proto weir::observe weir::testkit
    weir_test_programs PkgConfig::httplib
  DEPENDS observed-node weir)
target_compile_definitions(test-observe PRIVATE
  "WEIR_OBSERVED_NODE=\"$<TARGET_FILE:observed-node>\"" "WEIR_TOOL=\"$<TARGET_FILE:weir>\"")

# Neither of these has anything more to show to a sanitizer.
if(NOT WEIR_SANITIZE)
  # What `weir new` writes, compiled against this build's libraries. Its schema is written as it is,
  # and is taken from the template so that generating code need not build the tool.
  set(fresh "${CMAKE_CURRENT_BINARY_DIR}/fresh")
  add_custom_command(OUTPUT "${fresh}/main.cpp"
    COMMAND "${CMAKE_COMMAND}" -E rm -rf "${fresh}"
    COMMAND weir new "${fresh}"
    DEPENDS weir
    VERBATIM)
  configure_file("${PROJECT_SOURCE_DIR}/tools/template/service.proto.in" service.proto COPYONLY)
  weir_add_proto(fresh_proto IMPORT_DIR "${CMAKE_CURRENT_BINARY_DIR}"
    PROTOS "${CMAKE_CURRENT_BINARY_DIR}/service.proto")
  weir_add_program(fresh-service SOURCES "${fresh}/main.cpp"
    LINK fresh_proto weir::observe weir::supervision)
  set_target_properties(fresh-service PROPERTIES UNITY_BUILD OFF)
  target_compile_options(fresh-service PRIVATE -O0)
  add_dependencies(test-observe fresh-service)
  set_source_files_properties(tool_test.cpp PROPERTIES
    COMPILE_DEFINITIONS "WEIR_FRESH_SERVICE=\"$<TARGET_FILE:fresh-service>\"")

  add_test(NAME dashboard COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/browser/run"
    $<TARGET_FILE:observed-node> $<TARGET_FILE:weir> "${CMAKE_CURRENT_BINARY_DIR}/browser")
  set_tests_properties(dashboard PROPERTIES TIMEOUT 300)
endif()
