file(GLOB sources CONFIGURE_DEPENDS *.cpp)
weir_add_tests(reactive SOURCES ${sources} LINK weir_stream_rules)

if(TARGET example-ticker)
  add_dependencies(weir_tests example-ticker)
  add_test(NAME example-ticker COMMAND example-ticker)
  set_tests_properties(example-ticker PROPERTIES TIMEOUT 60
    PASS_REGULAR_EXPRESSION "^the first 15 of 20 prices add up to 120, and the latest is 20\n$")
endif()
