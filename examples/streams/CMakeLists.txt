add_example(gauges LINK weir::streams PRINTS "skipped: gauge 3 is silent\nhighest level: 107\n")
add_example(words LINK weir::streams PRINTS "5 different words, 23 letters\nthe\nriver\n")
