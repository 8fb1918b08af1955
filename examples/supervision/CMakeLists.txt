set(log "([^\n]*\\[weir\\][^\n]*\n)*")
add_example(pool LINK weir::supervision PRINTS "12\n")
add_example(process LINK weir::supervision PRINTS "${log}the worker says: ready\n${log}the worker says: ready\n${log}")
add_example(tree LINK weir::supervision PRINTS "${log}15\n${log}5\n${log}")
