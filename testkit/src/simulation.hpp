#pragma once

#include "weir/actors/engine.hpp"

#include <random>

namespace weir::test {

/// Gives one of the jobs a turn, and keeps it among them if it has more to do.
void run_any(std::vector<job*>& ready, std::uint64_t dice) noexcept;

/// The engine of a `world`.
class simulation final : public engine {
public:
  explicit simulation(std::uint64_t seed) : dice_{seed} {}

  void post(job& work) noexcept override { ready_.push_back(&work); }
  void offload(job& work) override { post(work); }
  [[nodiscard]] time_point now() const noexcept override { return now_; }
  void arm(alarm& bell, time_point due) override { alarms_.put(bell, due); }
  void disarm(alarm& bell) noexcept override { alarms_.remove(bell); }
  std::uint64_t random() noexcept override { return dice_(); }
  bool wait(gate& until, time_point deadline) override;
  void stop() noexcept override;

private:
  void run_one() noexcept;

  std::mt19937_64 dice_; // Its output is fixed by the standard, unlike a distribution's.
  std::vector<job*> ready_;
  detail::deadline_heap alarms_;
  time_point now_{};
};

} // namespace weir::test
