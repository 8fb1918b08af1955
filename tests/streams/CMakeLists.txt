file(GLOB sources CONFIGURE_DEPENDS *.cpp)
weir_add_tests(streams SOURCES ${sources} LINK weir_stream_rules)
