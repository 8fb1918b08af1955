#pragma once

// What every C++ system under test shares, so that all do the same work and time it the same way.

#include "support/child_process.hpp"

#include <chrono>
#include <cstdint>
#include <initializer_list>
#include <string_view>

namespace bench {

struct workload {
  std::string_view name;
  /// Does the work once and checks its result. Returns operations a second, or bytes.
  double (*run)(std::uint64_t size);
  /// The other half of a two-process workload: see `server_process`.
  void (*serve)(std::uint64_t size) = nullptr;
  /// Whether to run at a tenth of the size first. That would hide memory from a measure of it.
  bool warm_up = true;
};

/// The whole of `main`: `WORKLOAD SIZE` prints that workload's figure, and `--version` `version`.
int run(int argc, char** argv, std::string_view version, std::initializer_list<workload> workloads);

/// Ends the process with a message unless `actual` is `expected`. Any thread may call it.
void check(std::string_view what, std::uint64_t actual, std::uint64_t expected);

/// The resident memory of this process.
double resident_bytes();

/// Starts when it is made.
class stopwatch {
public:
  [[nodiscard]] double per_second(std::uint64_t operations) const {
    const std::chrono::duration<double> elapsed = std::chrono::steady_clock::now() - start_;
    return static_cast<double>(operations) / elapsed.count();
  }

private:
  std::chrono::steady_clock::time_point start_ = std::chrono::steady_clock::now();
};

/// This same program in a second process, running the `serve` function of workload `name`.
/// It ends with this object, or with this process.
class server_process {
public:
  server_process(std::string_view name, std::uint64_t size);

  /// Where it listens on 127.0.0.1.
  [[nodiscard]] std::uint16_t port() const { return port_; }

private:
  child_process child_;
  std::uint16_t port_;
};

/// Called by `serve` once it listens: tells the client the port, and blocks until the client is
/// gone.
void serve_on(std::uint16_t port);

/// The map of the stream workloads.
inline constexpr auto mix = [](std::uint64_t x) { return (x * 2654435761U) ^ 0x55U; };

/// Their filter, which passes three in four.
inline constexpr auto keep = [](std::uint64_t x) { return x % 4 != 0; };

/// The sum of every x in [0, n).
constexpr std::uint64_t sum_below(std::uint64_t n) {
  return n * (n - 1) / 2;
}

/// The sum of `mix(x)` for x in [0, n), worked out without that loop.
std::uint64_t sum_mixed(std::uint64_t n);

/// The same, over only the results that `keep` passes.
std::uint64_t sum_mixed_and_kept(std::uint64_t n);

/// The length of the station's name in a large reading.
inline constexpr std::size_t large_bytes = 65536;

/// Makes `reading` the one with this sequence number. A template, to keep Protobuf out of the rest.
template <class Reading>
void fill(Reading& reading, std::uint64_t sequence) {
  reading.set_sequence(sequence);
  reading.set_sensor(static_cast<std::uint32_t>(sequence % 1000));
  reading.set_celsius(static_cast<double>(sequence % 400) * 0.1);
  reading.mutable_station()->assign("Reykjavik");
}

} // namespace bench
