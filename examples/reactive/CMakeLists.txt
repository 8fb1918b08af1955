add_example(ticker LINK weir::streams
  PRINTS "the first 15 of 20 prices add up to 120, and the latest is 20\n")
