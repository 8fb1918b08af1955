if(NOT TARGET weather)
  return()
endif()

weir_add_tests(weather
  SOURCES rows_test.cpp weather_test.cpp
  LINK weather_rows weir_test_programs
  DEPENDS weather)
target_compile_definitions(test-weather PRIVATE "WEIR_WEATHER=\"$<TARGET_FILE:weather>\"")
# ThreadSanitizer would have each of a hundred processes wait a second as it exits.
set_tests_properties(weather PROPERTIES
  ENVIRONMENT_MODIFICATION "TSAN_OPTIONS=string_append::atexit_sleep_ms=0")

if(TARGET weir)
  add_dependencies(weir_tests weir)
  add_test(NAME weather_across_hosts
    COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/across_hosts" $<TARGET_FILE:weather> $<TARGET_FILE:weir>)
  set_tests_properties(weather_across_hosts PROPERTIES TIMEOUT 120 SKIP_RETURN_CODE 77)
endif()
