#pragma once

#include "weir/streams/detail/stream_watch.hpp"
#include <weir/v1/inspection.pb.h>

#include <unordered_map>

namespace weir::detail {

/// Writes a node's runs of streams into each report, turning their totals into rates and shares.
class run_report {
public:
  /// `elapsed` is the time since the last call.
  void write(const stream_reading& streams, duration elapsed, v1::NodeReport& into);

private:
  struct memory {
    std::uint64_t elements = 0;
    std::uint64_t samples = 0;
    std::uint64_t run_samples = 0;

    // The same, with those of earlier intervals fading.
    double recent_samples = 0;
    double recent_run_samples = 0;
  };

  void write_stage(const stage_reading& stage, const run_reading& run, duration elapsed,
                   v1::StreamStage& into);

  std::unordered_map<std::uint64_t, memory> before_; // By the stage's number.
  std::unordered_map<std::uint64_t, memory> present_;
};

} // namespace weir::detail
