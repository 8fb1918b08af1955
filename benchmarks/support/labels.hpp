#pragma once

// The map and filter of the workload with string elements.

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <string>
#include <string_view>

namespace bench {

inline constexpr std::string_view label_prefix = "station-";

/// The prefix, then `x` in decimal.
inline constexpr auto label = [](std::uint64_t x) {
  std::array<char, 32> text; // the prefix and at most 20 digits
  char* const digits = std::ranges::copy(label_prefix, text.data()).out;
  return std::string{text.data(), std::to_chars(digits, text.data() + text.size(), x).ptr};
};

/// Passes nine in ten.
inline constexpr auto keep_label = [](const std::string& text) { return text.back() != '0'; };

/// The total length of the labels of [0, n) that `keep_label` passes, worked out without them.
constexpr std::uint64_t sum_label_lengths(std::uint64_t n) {
  const auto kept_below = [](std::uint64_t x) { return x - (x + 9) / 10; };
  auto sum = kept_below(n) * label_prefix.size();
  // Each power of ten adds a digit to every number from itself on.
  for (std::uint64_t power = 1; power < n; power *= 10)
    sum += kept_below(n) - kept_below(power);
  return sum;
}

} // namespace bench
