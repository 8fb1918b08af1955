find_package(Catch2 REQUIRED)
find_package(rapidcheck REQUIRED)

# Everything that CTest needs built.
add_custom_target(weir_tests)

# Catch2's runner takes longer to compile than any test, so it is compiled once, unoptimised.
add_library(weir_test_main STATIC "${PROJECT_SOURCE_DIR}/tests/support/main.cpp")
target_compile_features(weir_test_main PUBLIC cxx_std_20)
target_compile_options(weir_test_main PRIVATE -O0)
target_include_directories(weir_test_main PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(weir_test_main PUBLIC Catch2::Catch2 rapidcheck)

# weir_add_tests(NAME SOURCES file... [LINK library...] [DEPENDS target...])
#
# The Catch2 program test-NAME, known to CTest as NAME. DEPENDS names programs that it runs.
function(weir_add_tests name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK;DEPENDS")
  set(target test-${name})
  weir_add_program(${target} SOURCES ${arg_SOURCES} LINK weir_test_main ${arg_LINK})
  # Tests spend far longer in the optimiser than they would gain from it.
  target_compile_options(${target} PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
  target_precompile_headers(${target} PRIVATE "${PROJECT_SOURCE_DIR}/tests/support/catch.hpp"
    <algorithm> <atomic> <chrono> <coroutine> <functional> <map> <memory> <mutex> <optional>
    <ranges> <string> <thread> <variant> <vector>)
  if(arg_DEPENDS)
    add_dependencies(${target} ${arg_DEPENDS})
  endif()
  add_dependencies(weir_tests ${target})

  add_test(NAME ${name} COMMAND ${target})
  # Only there to end a hang: a sanitized run on a busy machine must still fit.
  set_tests_properties(${name} PROPERTIES TIMEOUT 300)
endfunction()

# weir_add_program_test(NAME PROGRAM ARGUMENT OUTPUT)
#
# Runs a program. OUTPUT is a regular expression for all that it prints, and then "status N".
function(weir_add_program_test name program argument output)
  add_dependencies(weir_tests ${program})
  add_test(NAME ${name}
    COMMAND sh -c "\"$0\" ${argument} 2>&1; echo \"status $?\"" $<TARGET_FILE:${program}>)
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "^${output}\n$" TIMEOUT 120)
endfunction()

# For files that each take longer to parse than to test. To check one of them, clang-tidy needs them
# apart, as it needs them without precompiled headers.
function(weir_compile_as_one target)
  if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON)
  endif()
endfunction()
