weir_add_program(bench-weir
  SOURCES channels.cpp main.cpp messaging.cpp remoting.cpp sharding.cpp spawning.cpp streaming.cpp
  LINK bench_harness bench_proto weir::cluster weir::messaging)
target_compile_definitions(bench-weir PRIVATE WEIR_VERSION="${PROJECT_VERSION}")

configure_file(launch_tls.in "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/bench-weir-tls" @ONLY)
configure_file(launch_remote.in "${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/bench-weir-remote" @ONLY)
add_dependencies(bench-weir weir)
