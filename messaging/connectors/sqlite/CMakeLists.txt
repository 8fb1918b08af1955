weir_add_connector(sqlite NEEDS sqlite3 PUBLIC weir::connector_sql)
