#include "sampler.hpp"

#include "weir/observe/detail/text.hpp"

#include <pthread.h>

#include <algorithm>
#include <random>

namespace weir::detail {
namespace {

using namespace std::chrono_literals;

/// Of those seen running between two surveys. Any that is busy is among the first.
constexpr std::size_t max_actors = 4096;

/// After so many samples in which nothing ran, the steps are so many times as long.
constexpr unsigned quiet_samples = 5;
constexpr int quiet_stretch = 5;

} // namespace

sampler::sampler(context& inside, duration interval)
    : streams_{inside}, actors_{inside},
      thread_{[this, interval] { keep_sampling(std::clamp<duration>(interval / 50, 2ms, 20ms)); }} {
}

sampler::~sampler() {
  stopping_.open();
  thread_.join();
}

void sampler::keep_sampling(duration period) {
  ::pthread_setname_np(::pthread_self(), "weir-sampler");
  // Uneven steps, so as not to fall into step with a timer.
  std::minstd_rand random;
  std::uniform_int_distribution<duration::rep> step{period.count() / 2, period.count() * 3 / 2};
  time_point last = std::chrono::steady_clock::now();
  unsigned quiet = 0;
  while (!stopping_.wait_until(
      last + duration{step(random)} * (quiet < quiet_samples ? 1 : quiet_stretch))) {
    const time_point moment = std::chrono::steady_clock::now();
    // If the whole process was paused, no handler is to blame for that.
    const duration since_last = std::min<duration>(moment - std::exchange(last, moment), 200ms);
    quiet = sample(since_last) ? 0 : std::min(quiet + 1, quiet_samples);
  }
}

bool sampler::sample(duration since_last) {
  streams_.sample(static_cast<std::uint64_t>(since_last / 1us));
  const std::vector<thread_activity> threads = actors_.sample();
  const std::scoped_lock lock{mutex_};
  window_ += since_last;
  calls_.resize(threads.size());
  bool any_ran = false;
  for (std::size_t each = 0; each < threads.size(); ++each) {
    const thread_activity& seen = threads[each];
    long_call& call = calls_[each];
    const bool same = seen.actor != nullptr && seen.actor == call.activity.actor
                      && seen.progress == call.activity.progress;
    any_ran = any_ran || seen.actor != nullptr || seen.progress != call.activity.progress;
    call = {seen, same ? call.length + since_last : duration::zero()};
    if (seen.actor == nullptr) {
      continue;
    }
    busy_time_[seen.type != nullptr ? seen.type->name : "other"] += since_last;
    if (seconds_.size() < max_actors || seconds_.contains(seen.actor)) {
      actor_share& share = seconds_[seen.actor];
      share = {share.busy + seconds_in(since_last),
               seen.message.empty() ? share.message : seen.message};
    }
  }
  return any_ran;
}

sampler::shares sampler::take_shares() {
  const std::scoped_lock lock{mutex_};
  const double window = seconds_in(std::exchange(window_, {}));
  for (auto& [actor, share] : seconds_) {
    share.busy = std::min(share.busy / window, 1.0);
  }
  return std::exchange(seconds_, {});
}

std::map<std::string_view, duration> sampler::busy_time_by_type() const {
  const std::scoped_lock lock{mutex_};
  return busy_time_;
}

std::vector<sampler::long_call> sampler::calls_longer_than(duration limit) const {
  const std::scoped_lock lock{mutex_};
  std::vector<long_call> found = calls_;
  std::erase_if(found, [limit](const long_call& each) { return each.length <= limit; });
  return found;
}

} // namespace weir::detail
