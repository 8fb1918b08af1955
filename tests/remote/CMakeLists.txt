weir_add_proto(cast_proto PROTOS cast.proto)

# Shared with the fuzzer.
add_library(remote_cast STATIC cast.cpp puppet.cpp)
target_include_directories(remote_cast PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(remote_cast PUBLIC cast_proto weir::testkit_remote)
target_compile_options(remote_cast PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
weir_enable_warnings(remote_cast)

weir_add_tests(remote
  SOURCES links_test.cpp peers_test.cpp refs_test.cpp streams_test.cpp
  LINK remote_cast weir::supervision)
weir_compile_as_one(test-remote)
