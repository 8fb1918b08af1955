cmake_minimum_required(VERSION 3.25)

include(cmake/compiler.cmake)
weir_choose_compiler()
project(weir VERSION 0.1.0 LANGUAGES CXX
  DESCRIPTION "Typed actors, supervision trees and streams for C++20")
weir_check_compiler()

option(WEIR_BUILD_TESTS "Build the tests" ${PROJECT_IS_TOP_LEVEL})
option(WEIR_BUILD_EXAMPLES "Build the examples" ${PROJECT_IS_TOP_LEVEL})
option(WEIR_BUILD_BENCHMARKS "Build the benchmarks" ${PROJECT_IS_TOP_LEVEL})
option(WEIR_WERROR "Treat warnings in Weir's own code as errors" OFF)
set(WEIR_SANITIZE "" CACHE STRING "Sanitizer to build with: address (includes UBSan) or thread")

list(APPEND CMAKE_MODULE_PATH "${PROJECT_SOURCE_DIR}/cmake")
if(PROJECT_IS_TOP_LEVEL)
  include(cmake/top_level.cmake)
endif()
include(cmake/sanitizers.cmake)
include(cmake/targets.cmake)
include(cmake/proto.cmake)
set(weir_PROTO_DIR "${PROJECT_SOURCE_DIR}/proto" CACHE INTERNAL "")

# A project that embeds Weir builds only the modules that it links.
if(NOT PROJECT_IS_TOP_LEVEL)
  set(only_if_linked EXCLUDE_FROM_ALL)
endif()

# In dependency order: a module may use only those before it.
foreach(module IN ITEMS
    actors settings supervision streams proto remote cluster messaging observe testkit)
  add_subdirectory(${module} ${only_if_linked})
endforeach()

if(WEIR_BUILD_TESTS)
  enable_testing()
  include(cmake/tests.cmake)
endif()

if(PROJECT_IS_TOP_LEVEL)
  add_subdirectory(tools)
endif()
if(PROJECT_IS_TOP_LEVEL AND NOT WEIR_SANITIZE)
  include(cmake/install.cmake)
endif()
if(WEIR_BUILD_EXAMPLES)
  add_subdirectory(examples)
endif()
if(WEIR_BUILD_TESTS)
  add_subdirectory(tests)
endif()
if(WEIR_BUILD_BENCHMARKS)
  add_subdirectory(benchmarks)
endif()
