#pragma once

#include "beacon.hpp"
#include "event_log.hpp"
#include "names.hpp"
#include "trace/trace_node.hpp"

#include "weir/actors/engine.hpp"
#include "weir/actors/system.hpp"
#include "weir/actors/topic.hpp"

namespace caf {
class actor_system;
} // namespace caf

namespace weir::detail {

/// What all the actors of a system share. It is counted by the system and by the refs that may
/// outlive it.
class runtime {
public:
  /// Joins `host` if it is not null, and otherwise makes a CAF system that runs on `runs_on`.
  runtime(const system_options& options, std::unique_ptr<weir::engine> runs_on,
          caf::actor_system* host);

  void retain() noexcept { references_.fetch_add(1, std::memory_order_relaxed); }
  void release() noexcept {
    if (references_.fetch_sub(1, std::memory_order_acq_rel) == 1) {
      delete this;
    }
  }

  [[nodiscard]] const system_options& options() const noexcept { return options_; }
  [[nodiscard]] weir::engine& engine() const noexcept { return *engine_; }
  [[nodiscard]] caf::actor_system& caf_system() const noexcept { return *caf_system_; }

  /// For whoever holds a native actor, which needs its CAF system to the last. Null if hosted.
  [[nodiscard]] std::shared_ptr<caf::actor_system> share_caf_system() const noexcept {
    return own_caf_system_;
  }

  [[nodiscard]] name_table& names() noexcept { return names_; }
  [[nodiscard]] const topic<event>& events() const noexcept { return events_; }

  [[nodiscard]] beacon_board& beacons() noexcept { return beacons_; }
  [[nodiscard]] span_exporter exporter() const;
  void set_exporter(span_exporter exporter);

  [[nodiscard]] bool anyone_hears_events() const noexcept;
  void report(const event& happened) noexcept;
  void count_dead_letter() noexcept { dead_letters_.fetch_add(1, std::memory_order_relaxed); }
  [[nodiscard]] std::uint64_t dead_letters() const noexcept {
    return dead_letters_.load(std::memory_order_relaxed);
  }

  /// Opens `shutdown_wanted`. The first reason and signal are kept.
  void want_shutdown(exit_reason reason = {}, int signal = 0) noexcept;
  [[nodiscard]] gate& shutdown_wanted() noexcept { return shutdown_wanted_; }
  [[nodiscard]] shutdown_report shutdown_cause();

  /// Ends the threads and lets go of the CAF system, once every actor has stopped.
  void close() noexcept;

private:
  ~runtime();

  system_options options_;
  std::unique_ptr<weir::engine> engine_;
  std::shared_ptr<caf::actor_system> own_caf_system_;
  caf::actor_system* caf_system_;
  topic<event> events_;
  beacon_board beacons_;

  // Written while actors run, so kept off the cache line that they all read.
  alignas(64) std::atomic<std::size_t> references_ = 0;
  std::atomic<std::uint64_t> dead_letters_ = 0;
  name_table names_;
  event_log log_;

  mutable std::mutex exporter_mutex_;
  span_exporter exporter_;

  std::mutex shutdown_mutex_;
  std::optional<shutdown_report> shutdown_cause_;
  gate shutdown_wanted_;
};

} // namespace weir::detail
