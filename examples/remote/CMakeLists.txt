weir_add_proto(stock_proto PROTOS stock.proto)
add_example(two_nodes LINK stock_proto weir::remote PRINTS "16\n")
