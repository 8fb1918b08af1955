# Run by CTest as a script: configures a project that does nothing but Weir's choice and check of
# the compiler, on a machine whose default compiler is GCC 12.
#   GCC       the path of g++-12
#   CHOSEN    whether to ask for it by name
#   WORK_DIR  a scratch directory
#   GENERATOR one that works on this machine

file(REMOVE_RECURSE "${WORK_DIR}")
file(WRITE "${WORK_DIR}/CMakeLists.txt" "
  cmake_minimum_required(VERSION 3.25)
  include(\"${CMAKE_CURRENT_LIST_DIR}/compiler.cmake\")
  weir_choose_compiler()
  project(probe LANGUAGES CXX)
  weir_check_compiler()")
file(CREATE_LINK "${GCC}" "${WORK_DIR}/c++" SYMBOLIC)
set(ENV{PATH} "${WORK_DIR}:$ENV{PATH}")
unset(ENV{CXX})
if(CHOSEN)
  set(ENV{CXX} "${GCC}")
endif()

execute_process(COMMAND "${CMAKE_COMMAND}" -S "${WORK_DIR}" -B "${WORK_DIR}/build" -G "${GENERATOR}"
  RESULT_VARIABLE failed OUTPUT_VARIABLE output ERROR_VARIABLE output)

if(CHOSEN)
  if(NOT failed OR NOT output MATCHES "GCC 12[.0-9]* miscompiles coroutines.*=clang\\+\\+-19")
    message(FATAL_ERROR "GCC 12 was not refused with the reason and the fix:\n${output}")
  endif()
elseif(failed OR NOT output MATCHES "compiler identification is Clang")
  message(FATAL_ERROR "Clang was not picked in place of GCC 12:\n${output}")
endif()
