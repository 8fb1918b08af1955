weir_add_connector(kafka NEEDS rdkafka)
