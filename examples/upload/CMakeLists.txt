weir_add_program(upload SOURCES upload.cpp LINK weir::streams)
