weir_add_tests(testkit SOURCES testkit_test.cpp LINK weir::testkit)
