# Weir needs Clang 19 or GCC 13, or later. GCC 12, the default on Debian 12, accepts Weir's
# coroutines and then miscompiles them, so it is replaced where nobody chose it and refused
# where somebody did.

function(weir_refuse_compiler reason)
  message(FATAL_ERROR
    "${reason}\n"
    "Use Clang 19 or GCC 13, or later. On Debian 12:\n"
    "  sudo apt-get install clang-19\n"
    "  cmake --fresh -B build -DCMAKE_CXX_COMPILER=clang++-19\n")
endfunction()

function(weir_refuse_gcc version)
  weir_refuse_compiler("GCC ${version} miscompiles coroutines: it destroys temporaries in a \
co_await expression twice, which corrupts memory at run time.")
endfunction()

# Sets `out` to the major version of `compiler` if that is a `family` (clang or GNUC) compiler.
function(weir_major_version out compiler family)
  execute_process(COMMAND "${compiler}" -dM -E -x c++ /dev/null OUTPUT_VARIABLE macros ERROR_QUIET)
  # Clang defines __GNUC__ too, so its own macro is asked for first.
  if(NOT macros MATCHES "__(clang)_major__ ([0-9]+)")
    string(REGEX MATCH "__(GNUC)__ ([0-9]+)" ignored "${macros}")
  endif()
  if(CMAKE_MATCH_1 STREQUAL family)
    set(${out} ${CMAKE_MATCH_2} PARENT_SCOPE)
  else()
    set(${out} "" PARENT_SCOPE)
  endif()
endfunction()

function(weir_validate_clang result compiler)
  weir_major_version(version "${compiler}" clang)
  if(NOT version GREATER_EQUAL 19)
    set(${result} FALSE PARENT_SCOPE)
  endif()
endfunction()

# Call before project(), which fixes the compiler for good.
function(weir_choose_compiler)
  if(CMAKE_CXX_COMPILER OR CMAKE_TOOLCHAIN_FILE OR NOT "$ENV{CXX}$ENV{CMAKE_TOOLCHAIN_FILE}" STREQUAL "")
    return()
  endif()
  find_program(weir_default_cxx NAMES c++ g++ NO_CACHE)
  weir_major_version(gcc "${weir_default_cxx}" GNUC)
  if(gcc GREATER_EQUAL 13 OR (weir_default_cxx AND NOT gcc))
    return()
  endif()
  find_program(weir_clang NAMES clang++-19 clang++ clang++-20 clang++-21 clang++-22
    VALIDATOR weir_validate_clang NO_CACHE)
  if(weir_clang)
    message(STATUS "No default compiler that can build Weir: using ${weir_clang}")
    set(CMAKE_CXX_COMPILER "${weir_clang}" CACHE FILEPATH "C++ compiler")
  elseif(gcc)
    # Refusing now keeps GCC out of the cache, so installing Clang is the whole fix.
    weir_refuse_gcc(${gcc})
  endif()
endfunction()

function(weir_check_compiler)
  set(version "${CMAKE_CXX_COMPILER_VERSION}")
  if(CMAKE_CXX_COMPILER_ID STREQUAL "GNU" AND version VERSION_LESS 13)
    weir_refuse_gcc(${version})
  elseif(CMAKE_CXX_COMPILER_ID STREQUAL "Clang" AND version VERSION_LESS 19)
    weir_refuse_compiler("Clang ${version} is older than Weir supports.")
  endif()
endfunction()
