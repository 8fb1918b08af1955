add_example(watched LINK weir::observe weir::supervision PRINTS ".*\\[root\\] 55 sold\n")
add_example(traced LINK weir::actors PRINTS "00-4bf92f3577b34da6a3ce929d0e0e4736-[0-9a-f]+-01 till\n")
