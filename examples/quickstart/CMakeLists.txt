cmake_minimum_required(VERSION 3.25)

# Debian 12's default compiler, GCC 12, miscompiles coroutines.
if(NOT DEFINED ENV{CXX})
  find_program(CMAKE_CXX_COMPILER NAMES clang++-19 c++)
endif()
project(quickstart LANGUAGES CXX)

if(WEIR_GIT_URL)
  include(FetchContent)
  FetchContent_Declare(weir GIT_REPOSITORY "${WEIR_GIT_URL}" GIT_TAG HEAD)
  FetchContent_MakeAvailable(weir)
else()
  find_package(weir 0.1 REQUIRED COMPONENTS remote supervision)
endif()

weir_add_proto(readings_proto PROTOS readings.proto)

add_executable(quickstart main.cpp)
target_link_libraries(quickstart PRIVATE readings_proto weir::remote weir::supervision)
