#pragma once

#include "weir/actors/system.hpp"

#include <functional>

namespace weir::test {

class machine_engine;

/// One simulated computer in a `world`.
class machine : public system {
public:
  /// None of its actors runs until `resume`, as under SIGSTOP. Its clock goes on.
  void pause() noexcept;
  void resume() noexcept;

  /// From now on its clock runs at `rate` times the world's. That must be above 0.
  void set_clock_rate(double rate);

private:
  friend class world;

  machine(system& inside, const system_options& options);

  [[nodiscard]] machine_engine& runs_on() const noexcept;
};

/// A system with no threads and a virtual clock. Actors run only while the test waits: in `run`,
/// `get`, `settle`, `advance` or a probe. The seed decides who runs next and every random number,
/// so a run repeats exactly. Time jumps to the next timer whenever every actor is idle.
///
/// Use it from one thread, and without real sockets or processes.
class world : public system {
public:
  explicit world(std::uint64_t seed = 1,
                 const system_options& options = {.log_events_per_second = 0});

  world(const world&) = delete;
  world& operator=(const world&) = delete;
  ~world();

  /// Adds a system with a clock of its own, which lasts as long as this. Its events are this
  /// world's too.
  machine& add_machine();

  /// As those of `system`, for the machines too.
  shutdown_report shutdown();
  [[nodiscard]] std::uint64_t dead_letters() const noexcept;

  /// Runs until every actor is idle. No time passes.
  void settle() { advance(duration::zero()); }

  /// Lets `length` pass, running each timer at its own moment.
  void advance(duration length);

  /// The time since the world was made.
  [[nodiscard]] duration elapsed() const noexcept;

  [[nodiscard]] std::uint64_t seed() const noexcept { return seed_; }

private:
  std::uint64_t seed_;
  system_options options_;
  std::vector<std::unique_ptr<machine>> machines_;
};

/// Calls `test` on a fresh world for each of `seeds` seeds, and so tries as many interleavings.
/// If it throws, this prints the seed and rethrows. `WEIR_SEED=N` runs that seed alone.
void explore(std::uint64_t seeds, const std::function<void(world&)>& test);

/// Makes the actor fail as if a handler had thrown `exception`, ahead of its backlog.
void inject_crash(const any_ref& actor, const std::exception_ptr& exception);

template <std::derived_from<std::exception> Exception = std::runtime_error>
void inject_crash(const any_ref& actor, Exception exception = Exception{"injected crash"}) {
  inject_crash(actor, std::make_exception_ptr(std::move(exception)));
}

} // namespace weir::test
