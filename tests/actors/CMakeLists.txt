find_package(spdlog REQUIRED)

weir_add_tests(actors
  SOURCES
    caf_test.cpp
    futures_test.cpp
    lifecycle_test.cpp
    mailbox_test.cpp
    messaging_test.cpp
    parts_test.cpp
    state_machine_test.cpp
    threads_test.cpp
    timers_test.cpp
  LINK weir::testkit spdlog::spdlog)
target_include_directories(test-actors PRIVATE "${PROJECT_SOURCE_DIR}/actors/src")
target_compile_definitions(test-actors PRIVATE WEIR_SANITIZED=$<BOOL:${WEIR_SANITIZE}>)
target_precompile_headers(test-actors PRIVATE cast.hpp)
# Nearly all of the time would go on optimising what Catch2's macros expand to.
target_compile_options(test-actors PRIVATE -O0)

# Runs a program. `output` is a regular expression for all that it prints, and then its status.
function(add_program_test name program argument output)
  add_dependencies(weir_tests ${program})
  add_test(NAME ${name}
    COMMAND sh -c "\"$0\" ${argument} 2>&1; echo \"status $?\"" $<TARGET_FILE:${program}>)
  set_tests_properties(${name} PROPERTIES PASS_REGULAR_EXPRESSION "^${output}\n$" TIMEOUT 120)
endfunction()

weir_add_program(ready-awaits SOURCES ready_awaits.cpp LINK weir::actors)
target_compile_options(ready-awaits PRIVATE -O0)
add_program_test(a_million_ready_awaits_keep_the_stack_flat ready-awaits "" "status 0")

weir_add_program(whole-program SOURCES whole_program.cpp LINK weir::actors)
add_program_test(run_shuts_down_when_main_returns whole-program return "stopping\nstatus 0")
add_program_test(run_prints_a_failure_as_one_line whole-program throw
  "stopping\nwhole-program: no such file\nstatus 1")
add_program_test(sigint_shuts_down_in_order whole-program sigint "stopping\nstatus 130")
add_program_test(sigterm_shuts_down_in_order whole-program sigterm "stopping\nstatus 143")
add_program_test(a_second_signal_ends_the_process whole-program twice
  "stopping\n([^\n]*Terminated[^\n]*\n)?status 143")
add_program_test(a_stuck_actor_is_named_and_the_process_ends whole-program stuck
  "stopping\n[^\n]*missed the shutdown deadline of 1s: service\nstatus 1")

if(WEIR_BUILD_EXAMPLES)
  add_program_test(example_shop example-shop "" "4 bolts: sold\n2 bolts: out of stock\nstatus 0")
  add_program_test(example_door example-door "" "(pressing .\n)+Ada is in\nstatus 0")
  add_program_test(example_heartbeat example-heartbeat ""
    "beat 1\nbeat 2\nbeat 3\nthe heart stopped normally\nstatus 0")
  add_program_test(example_inside_caf example-inside_caf "" "6 . 6 . 1 = 37\nstatus 0")
  add_program_test(example_tested example-tested "" "passed\nstatus 0")
endif()
