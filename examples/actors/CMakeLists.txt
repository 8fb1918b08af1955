# tests/actors runs each of these, and checks what it prints.
foreach(example IN ITEMS door heartbeat inside_caf shop)
  weir_add_program(example-${example} SOURCES ${example}.cpp LINK weir::actors)
endforeach()
weir_add_program(example-tested SOURCES tested.cpp LINK weir::testkit)
