#include "weir/actors.hpp"

// Built without optimisation, where no compiler promises tail calls. If each ready await kept a
// stack frame, a million would overflow a worker's stack.
namespace {

weir::task<int> one() {
  co_return 1;
}

weir::future<int> ready_one() {
  auto [answer, outcome] = weir::make_promise<int>();
  answer.set(1);
  return std::move(outcome);
}

} // namespace

int main() {
  constexpr int count = 1'000'000;
  const int sum = weir::system{}.run([](weir::context&) -> weir::task<int> {
    int total = 0;
    for (int each = 0; each < count; ++each) {
      total += co_await one();
      total += co_await ready_one();
    }
    co_return total;
  });
  return sum == 2 * count ? 0 : 1;
}
