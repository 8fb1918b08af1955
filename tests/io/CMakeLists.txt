weir_add_proto(io_test_proto PROTOS note.proto)
weir_add_tests(io
  SOURCES distribute_test.cpp files_test.cpp frames_test.cpp support.cpp tcp_test.cpp
  LINK weir_stream_rules weir_test_programs io_test_proto)

if(TARGET upload)
  target_sources(test-io PRIVATE upload_test.cpp)
  set_source_files_properties(upload_test.cpp PROPERTIES
    COMPILE_DEFINITIONS "WEIR_UPLOAD=\"$<TARGET_FILE:upload>\"")
  add_dependencies(test-io upload)
endif()
