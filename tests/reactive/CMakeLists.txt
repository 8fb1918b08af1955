file(GLOB sources CONFIGURE_DEPENDS *.cpp)
weir_add_tests(reactive SOURCES ${sources} LINK weir_stream_rules)
