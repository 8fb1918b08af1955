weir_add_program(bench-weir
  SOURCES channels.cpp main.cpp messaging.cpp remoting.cpp sharding.cpp spawning.cpp streaming.cpp
  LINK bench_harness bench_proto weir::cluster weir::messaging weir::observe)
target_compile_definitions(bench-weir PRIVATE WEIR_VERSION="${PROJECT_VERSION}")

foreach(variant IN ITEMS metrics remote tls)
  configure_file(launch_${variant}.in "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/bench-weir-${variant}" @ONLY)
endforeach()
add_dependencies(bench-weir weir)
