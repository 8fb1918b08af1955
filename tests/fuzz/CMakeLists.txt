weir_add_program(fuzz-frames SOURCES frames.cpp LINK remote_cast)

# libFuzzer comes with Clang, and finds most with AddressSanitizer. Elsewhere the target only tells
# clang-tidy how the file is compiled.
if(NOT WEIR_SANITIZE STREQUAL "address" OR NOT CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  set_target_properties(fuzz-frames PROPERTIES EXCLUDE_FROM_ALL ON)
  return()
endif()

target_link_options(fuzz-frames PRIVATE -fsanitize=fuzzer)
add_dependencies(weir_tests fuzz-frames)
add_test(NAME fuzz_frames COMMAND fuzz-frames -seed=1 -runs=3000 -max_len=1024)
set_tests_properties(fuzz_frames PROPERTIES TIMEOUT 300)
