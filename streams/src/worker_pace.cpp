#include "weir/streams/detail/worker_pace.hpp"

#include <algorithm>

namespace weir::detail {
namespace {

/// Longer than a round trip between data centres, and short enough to keep the load even.
constexpr std::chrono::milliseconds prompt{100};

constexpr duration max_linger = std::chrono::minutes{1};

} // namespace

void worker_pace::finished(time_point given_at, time_point now) noexcept {
  if (left_to_flush_ > 0) {
    first_flushed_at_ = std::min(first_flushed_at_, now);
    if (--left_to_flush_ == 0) {
      // Results that come all at once were a batch. Those that come one by one were only slow.
      if (now - first_flushed_at_ < prompt) {
        least_ = std::min(2 * least_, max_limit);
      } else {
        linger_ = std::min(2 * linger_, max_linger);
      }
    }
  }
  limit_ = std::clamp(now - given_at < prompt ? limit_ + 1 : limit_ - 1, least_, max_limit);
}

void worker_pace::flushed(std::size_t held) noexcept {
  // A worker that was short of its limit shows nothing about that limit.
  left_to_flush_ = held >= least_ ? held : 0;
  first_flushed_at_ = never;
}

void worker_pace::lost() noexcept {
  limit_ = least_;
  left_to_flush_ = 0;
}

} // namespace weir::detail
