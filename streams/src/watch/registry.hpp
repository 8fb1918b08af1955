#pragma once

#include "weir/streams/detail/stream_watch.hpp"

#include <list>
#include <mutex>

namespace weir::detail {

struct watched_run;

/// What a watch shares with the runs that it sees. Its lock guards their lists and their names.
struct stream_registry {
  /// That of the running actor's system, or null.
  static std::shared_ptr<stream_registry> here();

  std::mutex mutex;
  std::list<watched_run*> runs;
  std::map<std::string, std::uint64_t> ended_elements;
  std::atomic<std::uint64_t> stages_made = 0;
};

struct watched_run : run_probe {
  static watched_run& of(run_probe& run) noexcept { return static_cast<watched_run&>(run); }

  std::shared_ptr<stream_registry> registry;
  std::string unclaimed_operators; // The run's own.

  // A run is listed when it first suspends, so that a short one takes no lock.
  std::optional<std::list<watched_run*>::iterator> place;
  std::string actor;
  std::list<stage_probe> stages;
  std::uint64_t samples = 0;
};

/// The name that a stage's elements are counted under: none unless the program chose it.
inline bool is_counted(const stage_identity& stage) noexcept {
  return stage.kind == stage_kind::operators && !stage.name.empty();
}

inline void add_elements(std::map<std::string, std::uint64_t>& totals, const std::string& name,
                         std::uint64_t count) {
  totals[totals.size() < stream_watch::max_names || totals.contains(name) ? name : "other"] +=
      count;
}

} // namespace weir::detail
