include(support/stream_rules.cmake)

add_library(weir_test_programs STATIC support/program.cpp)
target_compile_features(weir_test_programs PUBLIC cxx_std_20)
target_compile_options(weir_test_programs PRIVATE -O0)
weir_enable_warnings(weir_test_programs)

foreach(suite IN ITEMS
    actors supervision streams reactive tck io remote fuzz network testkit weather cluster messaging
    observe shortage soak compile_fail)
  add_subdirectory(${suite})
endforeach()

add_test(NAME the_manual_shows_compiled_code COMMAND "${CMAKE_COMMAND}"
  "-DROOT=${PROJECT_SOURCE_DIR}" -P "${PROJECT_SOURCE_DIR}/cmake/check_snippets.cmake")

function(add_compiler_test name chosen)
  add_test(NAME ${name} COMMAND "${CMAKE_COMMAND}"
    "-DGCC=${WEIR_GCC_12}" -DCHOSEN=${chosen} "-DGENERATOR=${CMAKE_GENERATOR}"
    "-DWORK_DIR=${CMAKE_CURRENT_BINARY_DIR}/${name}"
    -P "${PROJECT_SOURCE_DIR}/cmake/compiler_test.cmake")
  set_tests_properties(${name} PROPERTIES TIMEOUT 60)
endfunction()

find_program(WEIR_GCC_12 g++-12)
if(WEIR_GCC_12 AND CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND NOT WEIR_SANITIZE)
  add_compiler_test(default_gcc_12_gives_way_to_clang OFF)
  add_compiler_test(chosen_gcc_12_is_refused ON)
endif()
