find_package(fmt REQUIRED)

weir_add_module(supervision
  SOURCES
    src/child_spec.cpp
    src/circuit_breaker.cpp
    src/inspection.cpp
    src/instance.cpp
    src/os_process.cpp
    src/pool.cpp
    src/process.cpp
    src/restarts.cpp
    src/supervisor.cpp
    src/supervisor_actor.cpp
    src/tree_node.cpp
  PUBLIC weir::actors
  PRIVATE fmt::fmt)
