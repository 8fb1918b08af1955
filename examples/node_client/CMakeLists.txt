weir_add_proto(demo_proto PROTOS demo.proto)
weir_add_program(example-node-server SOURCES server.cpp LINK demo_proto weir::remote)
