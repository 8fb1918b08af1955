#pragma once

#include "weir/actors/detail/inspection.hpp"
#include "weir/actors/engine.hpp"
#include "weir/streams/detail/stream_watch.hpp"

#include <thread>
#include <unordered_map>

namespace weir::detail {

/// Looks at what each thread and each stream is doing, some 50 times in an interval. It has a
/// thread of its own, since an actor would only ever see the moments at which a worker is free.
class sampler {
public:
  struct actor_share {
    double busy = 0; ///< Of one core.
    std::string_view message;
  };
  using shares = std::unordered_map<const endpoint*, actor_share>;

  /// A thread that has been in one call of a handler for `length`.
  struct long_call {
    thread_activity activity;
    duration length;
  };

  sampler(context& inside, duration interval);
  ~sampler();

  [[nodiscard]] const activity_meter& actors() const noexcept { return actors_; }
  [[nodiscard]] const stream_watch& streams() const noexcept { return streams_; }

  /// Who has been running since the last call.
  shares take_shares();

  [[nodiscard]] std::map<std::string_view, duration> busy_time_by_type() const;
  [[nodiscard]] std::vector<long_call> calls_longer_than(duration limit) const;

private:
  void keep_sampling(duration period);

  /// Returns false if no actor has run since the last.
  bool sample(duration since_last);

  stream_watch streams_;
  activity_meter actors_;

  mutable std::mutex mutex_;
  std::vector<long_call> calls_; // One for each thread.
  shares seconds_;
  duration window_{};
  std::map<std::string_view, duration> busy_time_;

  gate stopping_;
  std::thread thread_;
};

} // namespace weir::detail
