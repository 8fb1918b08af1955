#include "helpers.hpp"

namespace weir::test {
namespace {

struct silence {
  using value_type = int;

  static progress pull(std::size_t /*demand*/, auto&& /*emit*/) { return progress::waiting; }
};

} // namespace

source<int> numbers(int first, int last) {
  return range(first, last);
}

source<int> endless() {
  return range(0, std::numeric_limits<int>::max());
}

source<int> silent() {
  return pipeline{[](run_scope&) { return silence{}; }};
}

source<int> failing_after(int count, const char* why) {
  return concat(range(0, count), failed<int>(std::runtime_error{why}));
}

flow<int, int> counted(int& passed) {
  return map([&passed](int each) { return ++passed, each; });
}

flow<int, int> slowed(duration each) {
  return map_async(1, [each](int element) -> task<int> {
    co_await sleep(each);
    co_return element;
  });
}

flow<int, int> hopped() {
  return hop();
}

sink<int, ints> collect() {
  return to_vector();
}

sink<int, ints> collect_first(std::size_t count) {
  return take(count) | to_vector();
}

sink<int, ints> record(ints& seen) {
  return map([&seen](int each) { return seen.emplace_back(each); }) | to_vector();
}

} // namespace weir::test
