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

weir_add_program(ready-awaits SOURCES ready_awaits.cpp LINK weir::actors)
target_compile_options(ready-awaits PRIVATE -O0)
weir_add_program_test(a_million_ready_awaits_keep_the_stack_flat ready-awaits "" "status 0")

weir_add_program(whole-program SOURCES whole_program.cpp LINK weir::actors)
weir_add_program_test(run_shuts_down_when_main_returns whole-program return "stopping\nstatus 0")
weir_add_program_test(run_prints_a_failure_as_one_line whole-program throw
  "stopping\nwhole-program: no such file\nstatus 1")
weir_add_program_test(sigint_shuts_down_in_order whole-program sigint "stopping\nstatus 130")
weir_add_program_test(sigterm_shuts_down_in_order whole-program sigterm "stopping\nstatus 143")
weir_add_program_test(a_second_signal_ends_the_process whole-program twice
  "stopping\n([^\n]*Terminated[^\n]*\n)?status 143")
weir_add_program_test(a_stuck_actor_is_named_and_the_process_ends whole-program stuck
  "stopping\n[^\n]*missed the shutdown deadline of 1s: service\nstatus 1")
weir_add_program_test(a_main_with_a_stop_token_finishes whole-program asked "finished\nstatus 143")
weir_add_program_test(a_failure_after_a_signal_is_reported whole-program asked-and-failing
  "whole-program: could not save\nstatus 1")
weir_add_program_test(a_deadline_missed_after_a_signal_is_a_failure whole-program asked-and-late
  "[^\n]*missed the shutdown deadline of 2s: main[^\n]*\nstatus 1")
