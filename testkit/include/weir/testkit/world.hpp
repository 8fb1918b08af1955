#pragma once

#include "weir/actors/system.hpp"

#include <functional>

namespace weir::test {

/// A system with no threads and a virtual clock. Actors run only while the test waits: in `run`,
/// `get`, `settle`, `advance` or a probe. The seed decides who runs next and every random number,
/// so a run repeats exactly. Time jumps to the next timer whenever every actor is idle.
///
/// Use it from one thread, and without real sockets or processes.
class world : public system {
public:
  explicit world(std::uint64_t seed = 1,
                 const system_options& options = {.log_events_per_second = 0});

  /// Runs until every actor is idle. No time passes.
  void settle() { advance(duration::zero()); }

  /// Lets `length` pass, running each timer at its own moment.
  void advance(duration length);

  /// The time since the world was made.
  [[nodiscard]] duration elapsed() const noexcept;

  [[nodiscard]] std::uint64_t seed() const noexcept { return seed_; }

private:
  std::uint64_t seed_;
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
