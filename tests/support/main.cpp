// Makes Catch2 2.x, which is header-only, compile its runner here. 3.x ignores it.
#define CATCH_CONFIG_RUNNER
#include "support/catch.hpp"

int main(int argc, char** argv) {
  return Catch::Session{}.run(argc, argv);
}
