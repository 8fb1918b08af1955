# add_example(NAME LINK library... PRINTS output)
#
# Builds NAME.cpp as example-NAME, and has CTest match all that it prints.
function(add_example name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "PRINTS" "LINK")
  string(REPLACE "_" "-" program example-${name})
  weir_add_program(${program} SOURCES ${name}.cpp LINK ${arg_LINK})
  if(WEIR_BUILD_TESTS)
    weir_add_program_test(${program} ${program} "" "${arg_PRINTS}status 0")
  endif()
endfunction()

add_example(hello LINK weir::streams weir::supervision PRINTS "385\n")

foreach(folder IN ITEMS
    actors supervision streams reactive upload remote node_client weather cluster chat messaging
    observe)
  add_subdirectory(${folder})
endforeach()
