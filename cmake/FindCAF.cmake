# Finds the core of the C++ Actor Framework, whose 0.17 releases have no CMake package file.
# Defines CAF_FOUND, CAF_VERSION and the target CAF::core.

find_path(CAF_INCLUDE_DIR caf/actor_system.hpp)
find_library(CAF_CORE_LIBRARY caf_core)
mark_as_advanced(CAF_INCLUDE_DIR CAF_CORE_LIBRARY)

if(CAF_INCLUDE_DIR)
  file(STRINGS "${CAF_INCLUDE_DIR}/caf/config.hpp" caf_number REGEX "^#define CAF_VERSION [0-9]+")
  string(REGEX MATCH "[0-9]+" caf_number "${caf_number}")
  math(EXPR caf_major "${caf_number} / 10000")
  math(EXPR caf_minor "${caf_number} / 100 % 100")
  math(EXPR caf_patch "${caf_number} % 100")
  set(CAF_VERSION ${caf_major}.${caf_minor}.${caf_patch})
endif()

include(FindPackageHandleStandardArgs)
find_package_handle_standard_args(CAF
  REQUIRED_VARS CAF_CORE_LIBRARY CAF_INCLUDE_DIR
  VERSION_VAR CAF_VERSION
  HANDLE_VERSION_RANGE
  REASON_FAILURE_MESSAGE "On Debian: sudo apt-get install libcaf-dev")

if(NOT CAF_FOUND OR TARGET CAF::core)
  return()
endif()

find_package(Threads REQUIRED)
add_library(CAF::core INTERFACE IMPORTED)
target_include_directories(CAF::core INTERFACE "${CAF_INCLUDE_DIR}")
if(WEIR_SANITIZE STREQUAL "thread")
  include("${CMAKE_CURRENT_LIST_DIR}/caf_from_source.cmake")
  target_link_libraries(CAF::core INTERFACE weir_caf_core Threads::Threads)
else()
  target_link_libraries(CAF::core INTERFACE "${CAF_CORE_LIBRARY}" Threads::Threads)
endif()
