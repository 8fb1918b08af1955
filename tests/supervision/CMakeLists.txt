weir_add_tests(supervision
  SOURCES
    children_test.cpp
    lifecycle_test.cpp
    otp_test.cpp
    pool_test.cpp
    process_test.cpp
    restart_test.cpp
  LINK weir::supervision weir::testkit)

function(check_supervision_example name expected_output)
  set(target example-supervision-${name})
  add_dependencies(weir_tests ${target})
  add_test(NAME ${target} COMMAND ${target})
  set_tests_properties(${target} PROPERTIES TIMEOUT 60
    PASS_REGULAR_EXPRESSION "${expected_output}"
    # Matching the output makes CTest ignore the exit status.
    FAIL_REGULAR_EXPRESSION "Sanitizer;runtime error;${target}:")
endfunction()

if(TARGET example-supervision-tree)
  check_supervision_example(tree "15\n(.*\n)?5\n")
  check_supervision_example(pool "^12\n$")
  check_supervision_example(process "says: ready.*says: ready")
endif()
