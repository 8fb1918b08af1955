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

} // namespace

int main(int /*argc*/, char** argv) {
  const std::string_view ending = argv[1];
  return weir::run(
      [ending](weir::context& ctx) -> weir::task<> {
        auto [begun, stopping] = weir::make_promise<>();
        const auto actor = ctx.spawn<service>({.name = "service"}, ending, std::move(begun));
        if (ending == "stuck") {
          // Before the short deadline begins, or a slow machine could kill it on its way there.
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
      },
      {.workers = 2, .shutdown_deadline = ending == "stuck" ? 1s : 60s});
}
