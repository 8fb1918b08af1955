weir_add_proto(chat_proto PROTOS chat.proto)
weir_add_program(chat SOURCES chat.cpp LINK chat_proto weir::cluster)
