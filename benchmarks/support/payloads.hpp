#pragma once

// What the connector workloads write and read, on Weir and on the bare client libraries.

#include "support/harness.hpp"

#include <charconv>
#include <optional>
#include <string>

namespace bench {

/// The mock cluster keeps 5 MiB of each partition, so what is to be read back is spread evenly over
/// this many, where the library would stick to one for 10 ms at a time.
inline constexpr int kafka_partitions = 64;

/// 32 bytes of text that begin with the number.
inline std::string payload(std::uint64_t number) {
  std::string text(32, '.');
  std::to_chars(text.data(), text.data() + text.size(), number);
  return text;
}

/// Times a reader from its first payload to its last, and checks them.
class tally {
public:
  explicit tally(std::uint64_t size) : size_{size} {}

  void add(std::string_view text) {
    std::uint64_t number = 0;
    std::from_chars(text.begin(), text.end(), number);
    sum_ += number;
    if (++count_ == 1) {
      watch_.emplace();
    }
    if (done()) {
      per_second_ = watch_->per_second(size_);
    }
  }

  [[nodiscard]] bool done() const { return count_ == size_; }

  [[nodiscard]] double per_second() const {
    check("the count", count_, size_);
    check("the sum", sum_, sum_below(size_));
    return per_second_;
  }

private:
  std::uint64_t size_;
  std::uint64_t count_ = 0;
  std::uint64_t sum_ = 0;
  std::optional<stopwatch> watch_;
  double per_second_ = 0;
};

/// A `Store` starts its server, and has `write(size)` and `read(size)`, which gives its own figure.
template <class Store>
constexpr workload writing(std::string_view name) {
  const auto run = [](std::uint64_t size) {
    Store store;
    const stopwatch watch;
    store.write(size);
    return watch.per_second(size);
  };
  return {.name = name, .run = run, .warm_up = false};
}

template <class Store>
constexpr workload reading(std::string_view name) {
  const auto run = [](std::uint64_t size) {
    Store store;
    store.write(size);
    return store.read(size);
  };
  return {.name = name, .run = run, .warm_up = false};
}

} // namespace bench
