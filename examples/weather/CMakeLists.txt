find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

weir_add_proto(weather_proto PROTOS weather.proto)
weir_add_program(weather
  SOURCES coordinator.cpp fields.cpp generate.cpp main.cpp progress.cpp rows.cpp stations.cpp worker.cpp
  LINK weather_proto weir::remote weir::supervision CLI11::CLI11 fmt::fmt)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0) # CLI11 is slow to optimise.
