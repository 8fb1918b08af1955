#include "weir/testkit/world.hpp"

#include "simulation.hpp"

#include "weir/actors/detail/supervised.hpp"

#include <fmt/core.h>

#include <cstdlib>

namespace weir::test {

world::world(std::uint64_t seed, const system_options& options)
    : system{options, std::make_unique<simulation>(seed)} {
}

void world::advance(duration length) {
  engine& clock = detail::endpoint_of(root()).engine();
  gate never_opened;
  clock.wait(never_opened, later(clock.now(), length));
}

duration world::elapsed() const noexcept {
  return detail::endpoint_of(root()).engine().now().time_since_epoch();
}

void explore(std::uint64_t seeds, const std::function<void(world&)>& test) {
  const char* chosen = std::getenv("WEIR_SEED");
  const std::uint64_t first = chosen != nullptr ? std::stoull(chosen) : 1;
  for (std::uint64_t seed = first; seed - first < (chosen != nullptr ? 1 : seeds); ++seed) {
    try {
      world fresh{seed};
      test(fresh);
    } catch (...) {
      fmt::print(stderr, "weir: failed with seed {0}; WEIR_SEED={0} runs it again\n", seed);
      throw;
    }
  }
}

void inject_crash(const any_ref& actor, const std::exception_ptr& exception) {
  detail::inject_crash(actor.endpoint(), error::from(exception));
}

} // namespace weir::test
