#include "weir/streams.hpp"

#include <iostream>

using namespace std::chrono_literals;

namespace {

weir::task<int> read_level(int gauge) {
  co_await weir::sleep(2ms);
  if (gauge == 3) {
    throw std::runtime_error{"gauge 3 is silent"};
  }
  co_return 100 + gauge;
}

void report(const weir::error& cause) {
  std::cout << "skipped: " << cause.what() << '\n';
}

weir::task<> survey(weir::context& /*ctx*/) {
  // [survey]
  const auto levels = weir::range(0, 8) | weir::throttle(1000, 1s)
                      | weir::map_async(4, weir::attempt(read_level)) | weir::skip_errors(report)
                      | weir::timeout(1min) | weir::retry({.attempts = 3});
  const int highest = co_await (levels | weir::hop() | weir::reduce(std::ranges::max));
  // [/survey]
  std::cout << "highest level: " << highest << '\n';
}

} // namespace

int main() {
  return weir::run(survey);
}
