find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

weir_add_proto(stations_proto PROTOS stations.proto)
weir_add_program(stations
  SOURCES stations.cpp
  LINK stations_proto weir::cluster weir::observe CLI11::CLI11 fmt::fmt)
target_compile_options(stations PRIVATE -O0) # CLI11 is slow to optimise.

add_example(simulated LINK stations_proto weir::cluster weir::testkit_remote PRINTS "passed\n")
if(WEIR_BUILD_TESTS)
  weir_add_program_test(stations stations "--seconds 4"
    "dashboard: http://127.0.0.1:.*killed nodes/node-1\n.*added node-4\n.*100 stations answered[^\n]*node-4[^\n]*\nstatus 0")
endif()
