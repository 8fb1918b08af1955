weir_add_program(sweep
  SOURCES main.cpp messages.cpp waits.cpp lives.cpp operators.cpp junctions.cpp io.cpp nodes.cpp
  LINK bench_harness bench_proto CLI11::CLI11 weir::cluster weir::supervision)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0) # CLI11 is slow to optimise
