#pragma once

#include "support/stream_rules.hpp"

#include "weir/streams.hpp"
#include "weir/streams/fan.hpp"
#include "weir/testkit/world.hpp"

namespace weir::test {

using ints = std::vector<int>;

inline ints ints_from(int first, int last) {
  ints all;
  for (; first < last; ++first) {
    all.push_back(first);
  }
  return all;
}

inline ints sorted(ints numbers) {
  std::sort(numbers.begin(), numbers.end());
  return numbers;
}

// The same few erased types serve most tests, so that each stage is compiled once.

source<int> numbers(int first, int last);
source<int> endless();
source<int> silent();
source<int> failing_after(int count, const char* why);

/// Counts the elements that pass.
flow<int, int> counted(int& passed);

/// Takes `each` over every element.
flow<int, int> slowed(duration each);

flow<int, int> hopped();
sink<int, ints> collect();
sink<int, ints> collect_first(std::size_t count);

/// Fills `seen` as it goes, which can be looked at after a failure.
sink<int, ints> record(ints& seen);

template <class T>
T result_of(future<T>& awaited) {
  return awaited.get();
}

struct runner {
  using protocol = weir::protocol<>;

  runner(context& ctx, task<> work) { ctx.launch(std::move(work)); }
};

/// Starts `work` in a new actor.
template <class T>
future<T> in_background(system& actors, task<T> work) {
  auto [done, outcome] = detail::make_promise_at<T>(detail::endpoint_of(actors.root()));
  actors.spawn<runner>(detail::fulfil_later(std::move(done), std::move(work)));
  return std::move(outcome);
}

} // namespace weir::test
