find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

weir_add_proto(weather_proto PROTOS weather.proto)

# Reading rows and adding them up, which has nothing to do with nodes.
add_library(weather_rows STATIC fields.cpp rows.cpp stations.cpp)
target_include_directories(weather_rows INTERFACE .)
target_link_libraries(weather_rows PUBLIC weather_proto weir::streams fmt::fmt)
weir_enable_warnings(weather_rows)

weir_add_program(weather
  SOURCES coordinator.cpp generate.cpp main.cpp progress.cpp worker.cpp
  LINK weather_rows weir::observe weir::supervision CLI11::CLI11)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0) # CLI11 is slow to optimise.
