# Defines weir_caf_core: libcaf_core compiled with this build's flags. ThreadSanitizer cannot see
# the synchronisation inside Debian's binary and reports races that are not there, and suppressing
# those would hide real ones.

if(TARGET weir_caf_core)
  return()
endif()

set(caf_source_dir "${PROJECT_BINARY_DIR}/caf-${CAF_VERSION}")
if(NOT EXISTS "${caf_source_dir}")
  message(STATUS "Fetching Debian's source of CAF, to compile it with ThreadSanitizer")
  execute_process(
    COMMAND "${PROJECT_SOURCE_DIR}/scripts/debian-source" actor-framework "${caf_source_dir}"
    COMMAND_ERROR_IS_FATAL ANY)
endif()

file(GLOB_RECURSE caf_sources "${caf_source_dir}/libcaf_core/src/*.cpp")
add_library(weir_caf_core STATIC EXCLUDE_FROM_ALL ${caf_sources})
# The installed headers carry Debian's build configuration, which Weir's code is compiled against.
target_include_directories(weir_caf_core SYSTEM PRIVATE "${CAF_INCLUDE_DIR}")
target_compile_options(weir_caf_core PRIVATE -O0 -w)
# Nearly all the time goes on parsing the same headers, which a unity build does once a batch.
set_target_properties(weir_caf_core PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 70)
