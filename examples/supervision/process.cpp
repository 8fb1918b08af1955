// A program that runs a copy of itself as a supervised process, and survives its death.

#include "weir/supervision.hpp"

#include <csignal>
#include <iostream>

weir::task<> parent(weir::context& ctx) {
  weir::supervisor tree{ctx, weir::one_for_one, {.name = "app"}};
  auto [back, restarted] = weir::make_promise<>();
  auto greet = [starts = 0, done = std::move(back)](const std::string& note) mutable {
    std::cout << "the worker says: " << note << '\n';
    if (++starts == 2) {
      done.set();
    }
  };

  // [process]
  auto worker = tree.child({.name = "worker"}, weir::process_child({
                                                   .program = weir::this_program(),
                                                   .arguments = {"--worker"},
                                                   .on_ready = std::move(greet),
                                               }));
  co_await tree.start(); // Waits for the worker to call weir::notify_ready.
  ::kill(co_await worker.ask(weir::process_id{}), SIGKILL);
  // [/process]
  co_await std::move(restarted);
}

int main(int argc, char** /*argv*/) {
  if (argc == 1) {
    return weir::run(parent);
  }
  weir::system actors;
  weir::notify_ready("ready");
  actors.serve();
}
