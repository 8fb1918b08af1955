#pragma once

#include "alarm_clock.hpp"
#include "blocking_pool.hpp"

#include "weir/actors/system.hpp"

#include <random>

namespace weir::detail {

/// All of an engine but where its jobs run.
class real_time_engine : public engine {
public:
  void offload(job& work) final { blocking_.offload(work); }
  [[nodiscard]] time_point now() const noexcept final { return std::chrono::steady_clock::now(); }
  void arm(alarm& bell, time_point due) final { clock_.arm(bell, due); }
  void disarm(alarm& bell) noexcept final { clock_.disarm(bell); }
  bool wait(gate& until, time_point deadline) final { return until.wait_until(deadline); }

  std::uint64_t random() noexcept final {
    static thread_local std::mt19937_64 generator{std::random_device{}()};
    return generator();
  }

  void stop() noexcept override {
    blocking_.stop();
    clock_.stop();
  }

protected:
  explicit real_time_engine(const system_options& options) : blocking_{options.blocking_threads} {}

private:
  alarm_clock clock_;
  blocking_pool blocking_;
};

} // namespace weir::detail
