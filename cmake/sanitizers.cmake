# Applies WEIR_SANITIZE to every target, generated code included: a sanitizer misjudges code
# that it sees only half of.

if(NOT WEIR_SANITIZE)
  return()
elseif(WEIR_SANITIZE STREQUAL "address")
  set(sanitizer_flags -fsanitize=address,undefined -fno-sanitize-recover=all)
elseif(WEIR_SANITIZE STREQUAL "thread")
  set(sanitizer_flags -fsanitize=thread)
else()
  message(FATAL_ERROR "WEIR_SANITIZE is \"${WEIR_SANITIZE}\", but must be address, thread or empty")
endif()

add_compile_options(${sanitizer_flags} -fno-omit-frame-pointer)
add_link_options(${sanitizer_flags})
