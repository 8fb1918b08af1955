# The harness that takes a stream operator through the rules: link it, and include stream_rules.hpp.
add_library(weir_stream_rules STATIC "${CMAKE_CURRENT_LIST_DIR}/stream_rules.cpp"
  "${CMAKE_CURRENT_LIST_DIR}/stream_trial.cpp")
target_compile_options(weir_stream_rules PRIVATE -O0)
target_include_directories(weir_stream_rules PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(weir_stream_rules PUBLIC weir::streams weir::testkit)
weir_enable_warnings(weir_stream_rules)
