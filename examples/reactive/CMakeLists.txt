# tests/reactive runs this, and checks what it prints.
weir_add_program(example-ticker SOURCES ticker.cpp LINK weir::streams)
