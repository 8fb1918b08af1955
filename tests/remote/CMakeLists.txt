weir_add_proto(cast_proto PROTOS cast.proto ALSO_IMPORT "${PROJECT_SOURCE_DIR}/proto")
target_link_libraries(cast_proto PUBLIC weir::proto)

# Shared with the fuzzer.
add_library(remote_cast STATIC cast.cpp puppet.cpp)
target_include_directories(remote_cast PUBLIC "${PROJECT_SOURCE_DIR}/tests")
target_link_libraries(remote_cast PUBLIC cast_proto weir::testkit_remote)
target_compile_options(remote_cast PRIVATE $<$<NOT:$<CONFIG:Debug>>:-O1>)
weir_enable_warnings(remote_cast)

weir_add_tests(remote
  SOURCES links_test.cpp peers_test.cpp refs_test.cpp streams_test.cpp
  LINK remote_cast weir::supervision)
# Each file takes longer to parse than to test, so they are compiled as one. clang-tidy needs
# them apart, as it needs them without precompiled headers.
if(NOT CMAKE_DISABLE_PRECOMPILE_HEADERS)
  set_target_properties(test-remote PROPERTIES UNITY_BUILD ON)
endif()
