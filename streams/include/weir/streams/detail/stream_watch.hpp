#pragma once

#include "weir/actors/context.hpp"
#include "weir/streams/detail/meters.hpp"

#include <map>
#include <vector>

namespace weir::detail {

struct stage_reading {
  std::uint64_t number; ///< No other stage of this watch has it.
  std::uint64_t next;   ///< The stage of the same run that pulls it, or 0.
  stage_identity identity;
  std::string operators;
  std::optional<std::uint64_t> elements;
  std::uint64_t demand;
  std::uint64_t buffered;
  std::uint64_t capacity;
  std::uint64_t samples; ///< Those so far that found the run in this stage, or waiting for it.
};

struct run_reading {
  std::string actor;
  std::vector<stage_reading> stages; ///< The last of them is the run's last.
  stage_reading output;
  std::uint64_t samples;
};

struct stream_reading {
  std::vector<run_reading> runs; ///< The oldest `max_runs`.
  std::size_t running;

  /// What has passed each named stage and each offer, in runs past and present. Names after the
  /// first `max_names` are counted as `other`.
  std::map<std::string, std::uint64_t> elements;
};

struct stream_registry;

/// Sees the streams that start in one system while it lives. Any thread may use it.
class stream_watch {
public:
  static constexpr std::size_t max_runs = 256;
  static constexpr std::size_t max_stages = 32;
  static constexpr std::size_t max_names = 512;

  /// Throws `errc::name_taken` if the system has one already.
  explicit stream_watch(context& inside);
  stream_watch(const stream_watch&) = delete;
  stream_watch& operator=(const stream_watch&) = delete;
  ~stream_watch();

  /// Notes where each run is at this moment, as so many samples.
  void sample(std::uint64_t weight) const;

  [[nodiscard]] stream_reading read() const;

private:
  any_ref anchor_;
  std::shared_ptr<stream_registry> registry_;
};

} // namespace weir::detail
