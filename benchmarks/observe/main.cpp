// Weir's own workloads with metrics on, to set beside the same with them off.

#include "weir/observe.hpp"
#include "weir/workloads.hpp"

namespace {

bool observed = false;

} // namespace

// The linker sends each call of `weir::system`'s constructor here.
void construct_system(weir::system* place, const weir::system_options& options) asm(
    "__real__ZN4weir6systemC1ERKNS_14system_optionsE");
void construct_observed_system(weir::system* place, const weir::system_options& options) asm(
    "__wrap__ZN4weir6systemC1ERKNS_14system_optionsE");

void construct_observed_system(weir::system* place, const weir::system_options& options) {
  construct_system(place, options);
  const weir::observer observer{place->root(), {.metrics_listen = "127.0.0.1:0"}};
  observed = true;
}

int main(int argc, char** argv) {
  const int status = bench::run(argc, argv, WEIR_VERSION,
                                {{"pingpong", bench::pingpong},
                                 {"async", bench::async},
                                 {"remote-stream", bench::remote_stream, bench::serve}});
  bench::check("that an observer ran", status != 0 || argc < 3 || observed ? 1 : 0, 1);
  return status;
}
