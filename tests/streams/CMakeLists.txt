find_package(spdlog REQUIRED)

weir_add_tests(streams
  SOURCES asynchronous.cpp by_hand.cpp common.cpp demand.cpp failure.cpp harness.cpp model.cpp sinks.cpp
    sources.cpp steps.cpp time_and_rate.cpp
  LINK weir_stream_rules spdlog::spdlog)
target_precompile_headers(test-streams PRIVATE common.hpp)
# Nearly all of its compile time would go on optimising one instance of a stage for each check.
target_compile_options(test-streams PRIVATE -O0)
