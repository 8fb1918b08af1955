#pragma once

#include "member.hpp"

#include <chrono>
#include <deque>
#include <fstream>
#include <random>

namespace soak {

/// Three nodes under faults. A process that is killed hides its leaks, so the seed and one other
/// are only ever paused. Whatever goes wrong is thrown.
class trial {
public:
  static constexpr std::size_t survivors = 2;

  trial(const layout& places, std::uint64_t seed);

  /// One fault, and its repair.
  void strike();

  /// Waits until every node has done more of every kind of work.
  void await_progress();

  /// Samples the survivors each second.
  void watch(std::chrono::seconds length);

  /// Kills them all, so that only what they had stored is left.
  void finish();

  std::uint64_t faults = 0;
  std::chrono::duration<double> longest_recovery{};
  std::array<std::vector<sample>, survivors> samples;
  std::array<progress, survivors> done;

private:
  std::mt19937_64 dice_;
  std::deque<member> members_;
  std::ofstream sample_log_;
  std::chrono::steady_clock::time_point started_ = std::chrono::steady_clock::now();
};

} // namespace soak
