weir_add_connector(sql)
