weir_add_program(bench-weir
  SOURCES main.cpp messaging.cpp spawning.cpp streaming.cpp
  LINK bench_harness weir::streams weir::supervision)
target_compile_definitions(bench-weir PRIVATE WEIR_VERSION="${PROJECT_VERSION}")
