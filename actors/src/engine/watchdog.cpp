#include "thread_engine.hpp"

#include <algorithm>
#include <climits>

namespace weir::detail {
namespace {

/// The time slice. A job waits for at most two of these behind a handler that computes.
constexpr std::chrono::milliseconds tick{1};

/// Jobs of 4 microseconds, which is about what it costs to wake a worker.
constexpr std::uint64_t short_jobs_per_tick = 250;

/// Past this, handlers are blocked or looping rather than slow, and supervisors must still run.
constexpr unsigned ticks_before_rescue = 200;

} // namespace

void thread_engine::start_watchdog() {
  if (!watching_.load() && !watching_.exchange(true)) {
    arm(*this, now() + tick);
  }
}

time_point thread_engine::ring() noexcept {
  bool recently_busy = false;
  unsigned least_held_up = UINT_MAX;
  for (worker& each : workers_) {
    const std::uint64_t jobs_before = each.jobs_at_last_tick;
    least_held_up = std::min(least_held_up, inspect(each));
    recently_busy = recently_busy || each.jobs_at_last_tick != jobs_before;
  }
  ticks_all_held_up_ = least_held_up > 0 && work_waits() ? ticks_all_held_up_ + 1 : 0;
  if (ticks_all_held_up_ >= ticks_before_rescue) {
    rescue();
  }

  const auto any_awake = [this] {
    return std::ranges::any_of(workers_, [](const worker& each) { return each.awake.load(); });
  };
  if (!recently_busy && !any_awake()) {
    watching_.store(false);
    // A worker that woke before that store has not armed the watchdog.
    if (!any_awake() || watching_.exchange(true)) {
      return never;
    }
  }
  return now() + tick;
}

// Ends the worker's slice, and returns for how many ticks it has been in one job.
unsigned thread_engine::inspect(worker& each) noexcept {
  const std::uint64_t jobs = each.jobs_begun.load(std::memory_order_relaxed);
  const std::uint64_t begun = jobs - std::exchange(each.jobs_at_last_tick, jobs);
  each.jobs_are_short.store(begun >= short_jobs_per_tick, std::memory_order_relaxed);
  const bool awake = each.awake.load();
  const unsigned ticks =
      awake && begun == 0 ? each.ticks_held_up.load(std::memory_order_relaxed) + 1 : 0;
  each.ticks_held_up.store(ticks, std::memory_order_relaxed);
  if (std::atomic<bool>* slice = each.slice.load(std::memory_order_acquire); slice && awake) {
    slice->store(true, std::memory_order_relaxed);
  }
  if (ticks > 0) {
    publish(each, each.aside);
    publish(each, each.next);
  }
  return ticks;
}

// Runs waiting jobs on a spare thread, for as long as every worker is held up.
void thread_engine::rescue() {
  class rescuer final : public job {
  public:
    explicit rescuer(thread_engine& pool) noexcept : pool_{pool} {}

    bool run() noexcept override {
      pool_.rescue_waits_.store(false, std::memory_order_relaxed);
      while (std::ranges::count_if(pool_.workers_, [this](worker& each) { return help(each); })
             > 0) {
      }
      delete this;
      return false;
    }

  private:
    bool help(worker& each) noexcept {
      job* work =
          each.ticks_held_up.load(std::memory_order_relaxed) > 0 ? each.queue.pop() : nullptr;
      if (work != nullptr && work->run()) {
        pool_.enqueue(each, *work);
      }
      return work != nullptr;
    }

    thread_engine& pool_;
  };

  ticks_all_held_up_ = 0;
  if (!rescue_waits_.exchange(true, std::memory_order_relaxed)) {
    rescuers_.offload(*new rescuer{*this});
  }
}

} // namespace weir::detail
