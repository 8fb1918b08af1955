weir_add_connector(file)
