#include "simulation.hpp"

#include "weir/testkit/world.hpp"

#include <cmath>

namespace weir::test {

/// To the world's engine, all of a machine's jobs are one job, and all its alarms one alarm.
class machine_engine final : public engine, job, alarm {
public:
  explicit machine_engine(any_ref world_root)
      : world_root_{std::move(world_root)}, world_{world_root_.endpoint().engine()},
        world_mark_{world_.now()}, own_mark_{world_mark_} {}

  void post(job& work) noexcept override {
    ready_.push_back(&work);
    wake();
  }

  void offload(job& work) override { post(work); }

  [[nodiscard]] time_point now() const noexcept override {
    return own_mark_ + scaled(world_.now() - world_mark_, rate_);
  }

  void arm(alarm& bell, time_point moment) override {
    alarms_.put(bell, moment);
    rearm();
  }

  void disarm(alarm& bell) noexcept override {
    alarms_.remove(bell);
    rearm();
  }

  std::uint64_t random() noexcept override { return world_.random(); }

  bool wait(gate& until, time_point deadline) override {
    return world_.wait(until, in_world(deadline));
  }

  void stop() noexcept override {
    world_.stop();
    world_.disarm(*this);
  }

  void set_paused(bool paused) noexcept {
    paused_ = paused;
    wake();
  }

  void set_rate(double rate) {
    own_mark_ = now();
    world_mark_ = world_.now();
    rate_ = rate;
    rearm();
  }

private:
  // A long double holds any duration exactly, so at a rate of 1 nothing is rounded.
  static duration scaled(duration length, long double rate) noexcept {
    return duration{std::llroundl(static_cast<long double>(length.count()) * rate)};
  }

  /// A moment of the world's by which this clock has reached `moment`.
  [[nodiscard]] time_point in_world(time_point moment) const noexcept {
    constexpr auto century = std::chrono::years{100};
    if (moment <= own_mark_) {
      return world_mark_;
    }
    if (moment - own_mark_ > century) {
      return never;
    }
    duration passed = scaled(moment - own_mark_, 1 / rate_);
    while (own_mark_ + scaled(passed, rate_) < moment) {
      ++passed;
    }
    return world_mark_ + passed;
  }

  void rearm() noexcept {
    const time_point first = in_world(alarms_.first_due());
    first == never ? world_.disarm(*this) : world_.arm(*this, first);
  }

  time_point ring() noexcept override {
    detail::ring_due(alarms_, now());
    return in_world(alarms_.first_due());
  }

  void wake() noexcept {
    if (!paused_ && !ready_.empty() && !std::exchange(posted_, true)) {
      world_.post(*this);
    }
  }

  bool run() noexcept override {
    if (!paused_) {
      run_any(ready_, random());
    }
    posted_ = !paused_ && !ready_.empty();
    return posted_;
  }

  any_ref world_root_; // Keeps that engine alive.
  engine& world_;
  std::vector<job*> ready_;
  detail::deadline_heap alarms_;
  bool posted_ = false;
  bool paused_ = false;

  // The two clocks when the rate last changed.
  time_point world_mark_;
  time_point own_mark_;
  long double rate_ = 1;
};

machine::machine(system& inside, const system_options& options)
    : system{options, std::make_unique<machine_engine>(inside.root().self())} {
}

machine_engine& machine::runs_on() const noexcept {
  return static_cast<machine_engine&>(detail::endpoint_of(root()).engine());
}

void machine::pause() noexcept {
  runs_on().set_paused(true);
}

void machine::resume() noexcept {
  runs_on().set_paused(false);
}

void machine::set_clock_rate(double rate) {
  if (!(rate > 0)) {
    throw error{errc::invalid_argument, "a clock's rate must be above 0"};
  }
  runs_on().set_rate(rate);
}

} // namespace weir::test
