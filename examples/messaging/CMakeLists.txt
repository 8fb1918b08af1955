add_example(channels LINK weir::messaging PRINTS "stored 4\n")

if(TARGET weir::connector_sqlite)
  weir_add_proto(alerts_proto PROTOS alerts.proto)
  weir_add_program(alerts
    SOURCES alerts.cpp
    LINK alerts_proto weir::connector_file weir::connector_sqlite)
  if(TARGET weir::connector_nats AND TARGET weir::connector_postgres)
    target_link_libraries(alerts PRIVATE weir::connector_nats weir::connector_postgres)
    target_compile_definitions(alerts PRIVATE WITH_SERVERS)
  endif()
endif()
