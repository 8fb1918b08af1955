#include "weir/actors.hpp"

#include <unistd.h>

#include <csignal>
#include <iostream>

// A program on weir::run that ends in the way its argument names. CMakeLists.txt says what each
// ending must print and return.
namespace {

using namespace std::chrono_literals;

class service {
public:
  using protocol = weir::protocol<>;

  service(std::string_view ending, weir::promise<void> stopping)
      : ending_{ending}, stopping_{std::move(stopping)} {}

  void on_stop() {
    std::cout << "stopping" << std::endl; // NOLINT(performance-avoid-endl): it may not exit.
    stopping_.set();
    if (ending_ == "twice") {
      ::kill(::getpid(), SIGTERM);
    }
    while (ending_ == "twice" || ending_ == "stuck") {
      ::pause();
    }
  }

private:
  std::string_view ending_;
  weir::promise<void> stopping_;
};

weir::task<> finish_when_asked(std::string_view ending, std::stop_token stop) {
  ::kill(::getpid(), SIGTERM);
  while (!stop.stop_requested() || ending == "asked-and-late") {
    co_await weir::sleep(1ms);
  }
  co_await weir::sleep(10ms);
  if (ending == "asked-and-failing") {
    throw std::runtime_error{"could not save"};
  }
  std::cout << "finished\n";
}

} // namespace

int main(int /*argc*/, char** argv) {
  const std::string_view ending = argv[1];
  if (ending.starts_with("asked")) {
    return weir::run({.shutdown_deadline = ending == "asked-and-late" ? 2s : 60s},
                     [ending](weir::context&, std::stop_token stop) {
                       return finish_when_asked(ending, std::move(stop));
                     });
  }
  return weir::run({.workers = 2, .shutdown_deadline = ending == "stuck" ? 1s : 60s},
                   [ending](weir::context& ctx) -> weir::task<> {
                     auto [begun, stopping] = weir::make_promise<>();
                     const auto actor =
                         ctx.spawn<service>({.name = "service"}, ending, std::move(begun));
                     if (ending == "stuck") {
                       // Before the short deadline begins, or a slow machine could kill it on its
                       // way there.
                       actor.stop();
                       co_await std::move(stopping);
                     }
                     if (ending == "throw") {
                       throw std::runtime_error{"no such file"};
                     }
                     if (ending == "sigint" || ending == "sigterm" || ending == "twice") {
                       ::kill(::getpid(), ending == "sigint" ? SIGINT : SIGTERM);
                       co_await weir::sleep(weir::forever);
                     }
                   });
}
