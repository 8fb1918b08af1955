find_package(fmt REQUIRED)

weir_add_module(testkit
  SOURCES src/machine.cpp src/probe.cpp src/simulation.cpp src/world.cpp
  PUBLIC weir::actors
  PRIVATE fmt::fmt)

add_subdirectory(remote)
