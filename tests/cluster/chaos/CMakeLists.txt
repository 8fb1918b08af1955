find_package(CLI11 REQUIRED)
find_package(fmt REQUIRED)

weir_add_program(chaos-member SOURCES member.cpp LINK counting_proto fmt::fmt weir::cluster)
weir_add_program(chaos SOURCES history.cpp hosts.cpp main.cpp LINK CLI11::CLI11 etcd_server fmt::fmt)
set_source_files_properties(main.cpp PROPERTIES COMPILE_OPTIONS -O0) # CLI11 is slow to optimise.
add_dependencies(chaos chaos-member)

weir_add_tests(history SOURCES history.cpp history_test.cpp LINK fmt::fmt)

if(NOT WEIR_SANITIZE)
  add_dependencies(weir_tests chaos)
  add_test(NAME chaos COMMAND chaos --seconds 10)
  set_tests_properties(chaos PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77)
endif()
