add_example(door LINK weir::actors PRINTS "(pressing .\n)+Ada is in\n")
add_example(heartbeat LINK weir::actors
  PRINTS "beat 1\nbeat 2\nbeat 3\nthe heart stopped normally\n")
add_example(inside_caf LINK weir::actors PRINTS "6 . 6 . 1 = 37\n")
add_example(shop LINK weir::actors PRINTS "4 bolts: sold\n2 bolts: out of stock\n")
add_example(tested LINK weir::testkit PRINTS "passed\n")
