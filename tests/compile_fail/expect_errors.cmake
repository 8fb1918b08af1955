# Run by CTest as a script: compiles SOURCE, whose errors must be exactly the sentences in its
# `// error: SENTENCE` comments, each once for each time it is written.
#   COMPILER, FLAGS, INCLUDES  how to compile it

list(TRANSFORM INCLUDES PREPEND -I)
execute_process(
  COMMAND "${CMAKE_COMMAND}" -E env LC_ALL=C
    "${COMPILER}" -std=c++20 -fsyntax-only ${FLAGS} ${INCLUDES} "${SOURCE}"
  ERROR_VARIABLE output)
file(READ "${SOURCE}" source)

# The matches of `pattern` in `text`, each from its "weir: " on if it has one.
function(sentences result pattern text)
  # CMake's lists give these characters a meaning.
  string(REGEX REPLACE "[][;]" "_" text "${text}")
  string(REGEX MATCHALL "${pattern}[^\n]*" found "${text}")
  list(TRANSFORM found REPLACE "^.*(weir: [^\"]*)\"?$" "\\1")
  list(SORT found)
  list(JOIN found "\n  " found)
  set(${result} "${found}" PARENT_SCOPE)
endfunction()

sentences(expected "// error: " "${source}")
sentences(given "[0-9]: (fatal )?error: " "${output}")
if(NOT expected OR NOT given STREQUAL expected)
  message(NOTICE "${output}\nExpected:\n  ${expected}\nGiven:\n  ${given}")
  message(FATAL_ERROR "${SOURCE} did not give exactly the errors that it expects")
endif()
