#include "runtime.hpp"

#include "caf/scheduler_module.hpp"

#include "weir/actors/detail/log.hpp"
#include "weir/actors/detail/supervised.hpp"

#include <caf/actor_system.hpp>
#include <caf/scheduler/abstract_coordinator.hpp>

namespace weir::detail {

runtime::runtime(const system_options& options, std::unique_ptr<weir::engine> runs_on,
                 caf::actor_system* host)
    : options_{options}, engine_{std::move(runs_on)},
      own_caf_system_{host == nullptr ? make_caf_system(*engine_) : nullptr},
      caf_system_{host == nullptr ? own_caf_system_.get() : host},
      log_{options.log_events_per_second} {
}

runtime::~runtime() = default;

void runtime::report(const event& happened) noexcept {
  if (std::holds_alternative<dead_letter>(happened)) {
    count_dead_letter();
  }
  if (log_.enabled()) {
    log_.write(happened, engine_->now());
  }
  const trace_activation none; // Those who hear of it are no part of the trace.
  events_.publish(happened);
}

span_exporter runtime::exporter() const {
  const std::scoped_lock lock{exporter_mutex_};
  return exporter_;
}

void runtime::set_exporter(span_exporter exporter) {
  const std::scoped_lock lock{exporter_mutex_};
  exporter_.swap(exporter);
}

void runtime::want_shutdown(exit_reason reason, int signal) noexcept {
  {
    const std::scoped_lock lock{shutdown_mutex_};
    if (!shutdown_cause_) {
      shutdown_cause_ = {.missed = {}, .signal = signal, .reason = std::move(reason)};
    }
  }
  shutdown_wanted_.open();
}

shutdown_report runtime::shutdown_cause() {
  const std::scoped_lock lock{shutdown_mutex_};
  return shutdown_cause_.value_or(shutdown_report{});
}

void runtime::close() noexcept {
  events_.list_->clear();
  set_exporter(nullptr); // It may hold refs, which hold this.
  if (own_caf_system_) {
    own_caf_system_->scheduler().stop();
  }
  engine_->stop();
  own_caf_system_.reset();
  log_.flush();
}

bool runtime::anyone_hears_events() const noexcept {
  return log_.enabled() || events_.list_->current() != nullptr;
}

void log_info(runtime& home, std::string_view line) {
  if (home.options().log_events_per_second > 0) {
    log_info(line);
  }
}

bool anyone_hears_events(runtime& home) noexcept {
  return home.anyone_hears_events();
}

void report(runtime& home, const event& happened) noexcept {
  home.report(happened);
}

} // namespace weir::detail
