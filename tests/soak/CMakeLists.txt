if(NOT TARGET weir::connector_sqlite)
  return()
endif()
find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

weir_add_program(soak-node
  SOURCES channel_load.cpp cluster_load.cpp local_load.cpp node.cpp peer_load.cpp
  LINK counting_proto fmt::fmt weir::cluster weir::connector_file weir::connector_node
    weir::connector_sqlite weir::observe)
weir_compile_as_one(soak-node)

weir_add_program(soak SOURCES main.cpp member.cpp stores.cpp trial.cpp verdict.cpp
  LINK CLI11::CLI11 fmt::fmt PkgConfig::httplib weir::connector_sqlite weir_test_programs)
target_include_directories(soak PRIVATE "${PROJECT_SOURCE_DIR}/tests")
target_compile_options(soak PRIVATE -O0)
target_compile_options(soak-node PRIVATE -O1)
add_dependencies(soak soak-node)

weir_add_tests(soak-verdict SOURCES verdict.cpp verdict_test.cpp LINK fmt::fmt)

if(NOT WEIR_SANITIZE)
  add_dependencies(weir_tests soak)
  add_test(NAME soak COMMAND soak --seconds 5)
  set_tests_properties(soak PROPERTIES TIMEOUT 400)
endif()
