weir_add_connector(nats NEEDS libnats)
