#include "registry.hpp"

#include "weir/actors/this_actor.hpp"

#include <algorithm>
#include <ranges>
#include <shared_mutex>

namespace weir::detail {
namespace {

/// The registries of the systems that are watched. Streams may outlive statics.
struct watched_systems {
  static watched_systems& all() {
    static auto& only = *new watched_systems;
    return only;
  }

  std::shared_mutex mutex;
  std::map<const runtime*, std::shared_ptr<stream_registry>> registries;
};

stage_reading read_stage(const stage_probe& stage, std::uint64_t next) {
  return {stage.number,
          next,
          stage.identity,
          stage.operators,
          stage.counts.get() ? std::optional{stage.elements.get()} : std::nullopt,
          stage.demand.get(),
          stage.buffered.get(),
          stage.capacity.get(),
          stage.samples};
}

run_reading read_run(const watched_run& run) {
  run_reading read{run.actor, {}, read_stage(run.output, 0), run.samples};
  std::map<const stage_probe*, std::uint64_t> numbers;
  for (const stage_probe& each : run.stages) {
    if (numbers.size() < stream_watch::max_stages) {
      numbers.emplace(&each, each.number);
    }
  }
  for (const stage_probe& each : run.stages) {
    if (numbers.contains(&each)) {
      const auto next = numbers.find(each.next.get());
      read.stages.push_back(
          read_stage(each, next != numbers.end() ? next->second : run.last.number));
    }
  }
  read.stages.push_back(read_stage(run.last, 0));
  return read;
}

} // namespace

std::shared_ptr<stream_registry> stream_registry::here() {
  if (running_actor == nullptr) {
    return nullptr;
  }
  watched_systems& systems = watched_systems::all();
  const std::shared_lock lock{systems.mutex};
  const auto found = systems.registries.find(&endpoint_of(*running_actor).home());
  return found != systems.registries.end() ? found->second : nullptr;
}

stream_watch::stream_watch(context& inside)
    : anchor_{inside.self()}, registry_{std::make_shared<stream_registry>()} {
  watched_systems& systems = watched_systems::all();
  const std::scoped_lock lock{systems.mutex};
  if (!systems.registries.emplace(&anchor_.endpoint().home(), registry_).second) {
    throw error{errc::name_taken, "this system has an observer already"};
  }
  ++stream_watches;
}

stream_watch::~stream_watch() {
  watched_systems& systems = watched_systems::all();
  const std::scoped_lock lock{systems.mutex};
  systems.registries.erase(&anchor_.endpoint().home());
  --stream_watches;
}

void stream_watch::sample(std::uint64_t weight) const {
  const std::scoped_lock lock{registry_->mutex};
  std::size_t left = max_runs;
  for (auto run = registry_->runs.begin(); run != registry_->runs.end() && left-- > 0; ++run) {
    if (stage_probe* stage = (*run)->at.get()) {
      stage->samples += weight;
      (*run)->samples += weight;
    }
  }
}

stream_reading stream_watch::read() const {
  const std::scoped_lock lock{registry_->mutex};
  stream_reading read{{}, registry_->runs.size(), registry_->ended_elements};
  const auto count = [&](const stage_probe& stage) {
    if (is_counted(stage.identity)) {
      add_elements(read.elements, stage.identity.name, stage.elements.get());
    }
  };
  for (const watched_run* run : registry_->runs) {
    if (read.runs.size() < max_runs) {
      read.runs.push_back(read_run(*run));
    }
    std::ranges::for_each(run->stages, count);
    count(run->last);
  }
  return read;
}

} // namespace weir::detail
