# The very objects of bench-weir, with an observer added to each system that they make.
weir_add_program(bench-weir-metrics
  SOURCES main.cpp
    "$<FILTER:$<TARGET_OBJECTS:bench-weir>,INCLUDE,/(messaging|remoting|streaming)\\.cpp\\.o$>"
  LINK bench_harness bench_proto weir::observe)
target_link_options(bench-weir-metrics PRIVATE
  "LINKER:--wrap=_ZN4weir6systemC1ERKNS_14system_optionsE")
target_compile_definitions(bench-weir-metrics PRIVATE WEIR_VERSION="${PROJECT_VERSION}")
