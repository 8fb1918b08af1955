weir_add_proto(stock_proto PROTOS stock.proto)
weir_add_program(example-two-nodes SOURCES two_nodes.cpp LINK stock_proto weir::remote)
