#include "run_report.hpp"

#include "weir/observe/detail/text.hpp"

#include <sstream>

namespace weir::detail {
namespace {

/// One interval has too few samples to hold a share steady, so this much of the past is kept.
constexpr double kept_of_past = 0.5;

static_assert(int{v1::StreamStage::HOP} == static_cast<int>(stage_kind::hop)
              && int{v1::StreamStage::REMOTE} == static_cast<int>(stage_kind::remote));

} // namespace

void run_report::write(const stream_reading& streams, duration elapsed, v1::NodeReport& into) {
  into.set_running_streams(streams.running);
  for (const auto& [name, count] : streams.elements) {
    (*into.mutable_stream_elements())[printable(name)] += count;
  }
  for (const run_reading& run : streams.runs) {
    v1::StreamRun& row = *into.add_runs();
    for (const stage_reading& each : run.stages) {
      write_stage(each, run, elapsed, *row.add_stages());
    }
    write_stage(run.output, run, elapsed, *row.mutable_output());
  }
  before_ = std::exchange(present_, {});
}

void run_report::write_stage(const stage_reading& stage, const run_reading& run, duration elapsed,
                             v1::StreamStage& into) {
  const memory& before = before_[stage.number];
  const memory& present = present_[stage.number] = {
      stage.elements.value_or(0), stage.samples, run.samples,
      kept_of_past * before.recent_samples + static_cast<double>(stage.samples - before.samples),
      kept_of_past * before.recent_run_samples
          + static_cast<double>(run.samples - before.run_samples)};
  into.set_id(stage.number);
  into.set_next(stage.next);
  into.set_kind(static_cast<v1::StreamStage::Kind>(stage.identity.kind));
  into.set_name(printable(stage.identity.name));
  into.set_peer(printable(stage.identity.peer));
  into.set_link(stage.identity.link);
  into.set_actor(printable_name(run.actor));
  std::istringstream operators{stage.operators};
  for (std::string each; operators >> each;) {
    into.add_operators(printable(each));
  }
  if (stage.elements) {
    into.set_elements_per_second(static_cast<double>(present.elements - before.elements)
                                 / seconds_in(elapsed));
  }
  into.set_demand(stage.demand);
  into.set_buffered(stage.buffered);
  into.set_capacity(stage.capacity);
  into.set_load(present.recent_samples / std::max(present.recent_run_samples, 1.0));
}

} // namespace weir::detail
