if(NOT TARGET weir::connector_sqlite)
  return()
endif()
find_package(spdlog REQUIRED)

weir_add_tests(shortage
  SOURCES channels_test.cpp io_test.cpp nodes_test.cpp shortage.cpp
  LINK PkgConfig::httplib spdlog::spdlog weir::connector_file weir::connector_sqlite weir::observe
    weir::supervision weir_test_programs)
weir_compile_as_one(test-shortage)

# A sanitizer opens descriptors for its own checks, and reports falsely when it cannot.
if(WEIR_SANITIZE)
  set_tests_properties(shortage PROPERTIES DISABLED ON)
endif()

add_test(NAME full-disk COMMAND "${CMAKE_CURRENT_SOURCE_DIR}/with_small_disk"
  $<TARGET_FILE:test-shortage> "[disk]")
set_tests_properties(full-disk PROPERTIES TIMEOUT 300 SKIP_RETURN_CODE 77)
