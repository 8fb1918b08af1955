#pragma once

#include "support/stream_rules.hpp"

#include "weir/streams.hpp"
#include "weir/testkit.hpp"

#include <numeric>

using namespace std::chrono_literals;
using namespace weir::test;

using ints = std::vector<int>;

inline ints from_to(int first, int last) {
  ints all(static_cast<std::size_t>(last - first + 1));
  std::iota(all.begin(), all.end(), first);
  return all;
}

/// The harness's input.
inline const ints one_to_ten = from_to(1, 10);

// These are compiled once, in common.cpp.

ints collect(weir::system& actors, weir::source<int> numbers);

/// What a stream gave, and when, in milliseconds from its start.
struct recording {
  ints values;
  ints times;
  std::optional<weir::error> failure;
  int ended_at = 0;

  [[nodiscard]] std::optional<weir::errc> code() const {
    return failure ? std::optional{failure->code()} : std::nullopt;
  }
};

/// Runs `numbers` into a consumer that spends `each` on an element.
recording record(weir::source<int> numbers, weir::duration each = {});

/// Emits each number that many milliseconds after the start of the run.
weir::source<int> at_times(ints moments);

/// 0, 1, 2 and so on, counted in `made`.
weir::source<int> counted(int& made);

/// The numbers, and then `errc::io` with the text `boom`.
weir::source<int> then_failing(weir::source<int> numbers);

/// Gives `value` after `milliseconds`.
weir::task<int> after(int milliseconds, int value);

/// The digits of a chunk as one number.
inline constexpr auto digits = [](const auto& chunk) {
  return std::accumulate(chunk.begin(), chunk.end(), 0, [](int a, int b) { return 10 * a + b; });
};
