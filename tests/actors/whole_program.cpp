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

  explicit service(std::string_view ending) : ending_{ending} {}

  void on_stop() const {
    std::cout << "stopping" << std::endl; // NOLINT(performance-avoid-endl): it may not exit.
    if (ending_ == "twice") {
      ::kill(::getpid(), SIGTERM);
    }
    while (ending_ == "twice" || ending_ == "stuck") {
      ::pause();
    }
  }

private:
  std::string_view ending_;
};

} // namespace

int main(int /*argc*/, char** argv) {
  const std::string_view ending = argv[1];
  return weir::run(
      [ending](weir::context& ctx) -> weir::task<> {
        ctx.spawn<service>({.name = "service"}, ending);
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
