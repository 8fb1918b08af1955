find_package(spdlog REQUIRED)

weir_add_tests(streams
  SOURCES asynchronous.cpp common.cpp demand.cpp failure.cpp harness.cpp model.cpp sinks.cpp
    sources.cpp steps.cpp time_and_rate.cpp
  LINK weir_stream_rules spdlog::spdlog)
target_precompile_headers(test-streams PRIVATE common.hpp)
# Nearly all of its compile time would go on optimising one instance of a stage for each check.
target_compile_options(test-streams PRIVATE -O0)

function(add_stream_example_test name output)
  if(TARGET example-${name})
    add_dependencies(weir_tests example-${name})
    add_test(NAME example_${name} COMMAND example-${name})
    set_tests_properties(example_${name} PROPERTIES PASS_REGULAR_EXPRESSION "^${output}$" TIMEOUT 60)
  endif()
endfunction()
add_stream_example_test(gauges "skipped: gauge 3 is silent\nhighest level: 107\n")
add_stream_example_test(words "5 different words, 23 letters\nthe\nriver\n")
