# A target of its own, so that tests of local actors link neither Protobuf nor gRPC.
weir_add_module(testkit_remote
  SOURCES src/connection.cpp src/fabric.cpp src/network.cpp
  PUBLIC weir::remote weir::testkit)
