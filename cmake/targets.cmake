# The two kinds of target that Weir's own code is built as.

function(weir_enable_warnings target)
  # Options are aggregates whose callers name only the fields they change, which -Wextra reports.
  target_compile_options(${target} PRIVATE
    -Wall -Wextra -Wpedantic -Wshadow -Wconversion
    $<IF:$<CXX_COMPILER_ID:Clang>,-Wno-missing-designated-field-initializers,-Wno-missing-field-initializers>
    # GCC raises these falsely: for any function that takes a temporary and returns a reference, and
    # for a coroutine's frame that holds a lambda.
    "$<$<CXX_COMPILER_ID:GNU>:-Wno-dangling-reference;-Wno-subobject-linkage>"
    $<$<BOOL:${WEIR_WERROR}>:-Werror>)
endfunction()

# weir_add_module(NAME SOURCES file... [PUBLIC library...] [PRIVATE library...])
#
# The static library weir::NAME. Its users see include/; only its own sources see src/.
function(weir_add_module name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;PUBLIC;PRIVATE")
  set(target weir_${name})
  add_library(${target} STATIC ${arg_SOURCES})
  add_library(weir::${name} ALIAS ${target})
  set_property(GLOBAL APPEND PROPERTY WEIR_MODULES ${name})
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target}
    PUBLIC "$<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>"
    PRIVATE src)
  target_link_libraries(${target} PUBLIC ${arg_PUBLIC} PRIVATE ${arg_PRIVATE})
  weir_enable_warnings(${target})
endfunction()

# weir_add_program(NAME SOURCES file... [LINK library...])
function(weir_add_program name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;LINK")
  add_executable(${name} ${arg_SOURCES})
  target_compile_features(${name} PRIVATE cxx_std_20)
  target_link_libraries(${name} PRIVATE ${arg_LINK})
  weir_enable_warnings(${name})
endfunction()
