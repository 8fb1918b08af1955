#include "common.hpp"

ints collect(weir::system& actors, weir::source<int> numbers) {
  return actors.run(std::move(numbers) | weir::to_vector());
}

recording record(weir::source<int> numbers, weir::duration each) {
  world actors;
  recording seen;
  const auto note = [&](int value) -> weir::task<> {
    seen.values.push_back(value);
    seen.times.push_back(static_cast<int>(actors.elapsed() / 1ms));
    if (each > 0ms) {
      co_await weir::sleep(each);
    }
  };
  seen.failure =
      weir::detail::guarded([&] { actors.run(std::move(numbers) | weir::for_each(note)); });
  seen.ended_at = static_cast<int>(actors.elapsed() / 1ms);
  return seen;
}

weir::source<int> at_times(ints moments) {
  return weir::from_generator([moments = std::move(moments)]() -> weir::generator<int> {
    const weir::time_point start = weir::now();
    for (const int each : moments) {
      co_await weir::sleep_until(start + each * 1ms);
      co_yield each;
    }
  });
}

weir::source<int> counted(int& made) {
  return weir::generate([&made] { return made++; });
}

weir::source<int> then_failing(weir::source<int> numbers) {
  return std::move(numbers) | weir::on_complete([] { throw weir::error{weir::errc::io, "boom"}; });
}

weir::task<int> after(int milliseconds, int value) {
  co_await weir::sleep(milliseconds * 1ms);
  co_return value;
}
