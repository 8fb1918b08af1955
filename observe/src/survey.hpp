#pragma once

#include "sampler.hpp"

namespace weir::detail {

/// What one walk over all the actors found.
struct survey {
  static constexpr std::size_t max_ranked = 20;
  static constexpr std::size_t max_supervisors = 200;

  struct type_total {
    std::uint64_t actors = 0;
    std::uint64_t queued = 0;
    std::uint64_t deepest = 0;
  };

  struct ranked_actor {
    sighting seen;
    sampler::actor_share share;
  };

  std::unordered_map<const actor_type*, type_total> types;
  std::vector<ranked_actor> busiest;
  std::vector<ranked_actor> deepest;
  std::vector<sighting> supervisors;

  /// The time that it kept a worker.
  duration cost{};
};

/// Yields after each few actors, so that it holds up no one.
task<survey> take_survey(context& inside, sampler::shares running);

} // namespace weir::detail
