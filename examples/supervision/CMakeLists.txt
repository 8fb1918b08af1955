foreach(example IN ITEMS tree pool process)
  weir_add_program(example-supervision-${example} SOURCES ${example}.cpp LINK weir::supervision)
endforeach()
