weir_add_proto(weir_channel_proto PROTOS proto/weir/v1/channel.proto IMPORT_DIR proto)
weir_add_connector(node PUBLIC weir::remote PRIVATE weir_channel_proto)
