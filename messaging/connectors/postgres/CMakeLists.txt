weir_add_connector(postgres NEEDS libpq PUBLIC weir::connector_sql)
