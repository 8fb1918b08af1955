# Each .cpp file here is a list of wrong uses, compiled once by expect_errors.cmake. They do not
# depend on the sanitizer, so only the plain build runs them.
if(WEIR_SANITIZE)
  return()
endif()

file(GLOB includes "${PROJECT_SOURCE_DIR}/*/include")
list(APPEND includes "${PROJECT_BINARY_DIR}/proto/weir_proto_generated")

function(add_compile_fail_test name compiler source)
  add_test(NAME ${name} COMMAND "${CMAKE_COMMAND}"
    "-DCOMPILER=${compiler}" "-DSOURCE=${source}" "-DINCLUDES=${includes}" ${ARGN}
    -P "${CMAKE_CURRENT_SOURCE_DIR}/expect_errors.cmake")
  set_tests_properties(${name} PROPERTIES TIMEOUT 120)
endfunction()

if(CMAKE_CXX_COMPILER_ID STREQUAL "Clang")
  set(no_error_limit -DFLAGS=-ferror-limit=0)
endif()
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
foreach(source IN LISTS sources)
  cmake_path(GET source STEM module)
  add_compile_fail_test(wrong_uses_of_${module} "${CMAKE_CXX_COMPILER}" "${source}" ${no_error_limit})
endforeach()

find_program(WEIR_GCC_12 g++-12)
if(WEIR_GCC_12)
  add_compile_fail_test(the_headers_refuse_gcc_12 "${WEIR_GCC_12}"
    "${CMAKE_CURRENT_SOURCE_DIR}/gcc_12/refused.cpp")
endif()
