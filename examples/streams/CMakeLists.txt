# tests/streams runs each of these, and checks what it prints.
foreach(example IN ITEMS gauges words)
  weir_add_program(example-${example} SOURCES ${example}.cpp LINK weir::streams)
endforeach()
