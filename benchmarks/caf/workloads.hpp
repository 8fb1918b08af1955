#pragma once

#include <caf/actor_system.hpp>
#include <caf/actor_system_config.hpp>
#include <caf/scoped_actor.hpp>

#include <cstdint>

namespace bench::plain_caf {

/// A default actor system, and the blocking actor that starts a workload and hears its results.
struct world {
  /// Waits for `count` results, and adds them up.
  std::uint64_t collect(std::uint64_t count = 1) {
    std::uint64_t sum = 0;
    while (count-- > 0)
      self->receive([&](std::uint64_t result) { sum += result; });
    return sum;
  }

  caf::actor_system_config config;
  caf::actor_system system{config};
  caf::scoped_actor self{system};
  caf::actor judge{self};
};

double pingpong(std::uint64_t size);
double pairs(std::uint64_t size);
double ring(std::uint64_t size);
double fanin(std::uint64_t size);
double ask(std::uint64_t size);
double skynet(std::uint64_t size);
double idle(std::uint64_t size);

} // namespace bench::plain_caf
