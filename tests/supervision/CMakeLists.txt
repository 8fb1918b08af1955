weir_add_tests(supervision
  SOURCES
    children_test.cpp
    lifecycle_test.cpp
    otp_test.cpp
    pool_test.cpp
    process_test.cpp
    restart_test.cpp
    stream_test.cpp
  LINK weir::streams weir::supervision weir::testkit)
