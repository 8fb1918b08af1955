#include "thread_engine.hpp"

#include "cpu_limit.hpp"

#include "weir/actors/detail/this_thread.hpp"

#include <pthread.h>

#include <algorithm>

namespace weir::detail {
namespace {

/// Jobs that may follow one another through the run-next slot while others wait in the queue.
constexpr int max_chain = 128;

constexpr int max_jobs_aside = 8;

/// About what parking costs this thread, so spinning never loses more than half.
constexpr std::chrono::microseconds search_time{5};

/// While work keeps coming within this, as replies from another process do, it is worth waiting
/// for.
constexpr std::chrono::microseconds long_search_time{150};

/// Threads that may stand in for workers that are all held up.
constexpr unsigned max_rescuers = 4;

} // namespace

thread_local constinit thread_engine::worker* thread_engine::this_worker = nullptr;

thread_engine::thread_engine(const system_options& options)
    : real_time_engine{options}, workers_(options.workers > 0 ? options.workers : usable_cores()),
      rescuers_{max_rescuers} {
  for (worker& each : workers_) {
    each.owner = this;
    each.thread = std::thread{[this, &each] { work(each); }};
  }
}

void thread_engine::post(job& work) noexcept {
  worker* self = this_worker;
  if (self == nullptr || self->owner != this) [[unlikely]] {
    static thread_local constinit std::size_t turn = 0;
    enqueue(workers_[turn++ % workers_.size()], work);
    return;
  }
  if (job* displaced = self->next.take()) {
    if (self->aside.empty() && self->jobs_are_short.load(std::memory_order_relaxed)) {
      self->aside.put(*displaced);
      self->aside_for = 0;
    } else {
      publish(*self, self->aside);
      enqueue(*self, *displaced);
    }
  }
  self->next.put(work);
}

void thread_engine::post_newborn(job& work) noexcept {
  if (worker* self = this_worker; self != nullptr && self->owner == this && !self->next.empty()) {
    self->queue.push_newborn(work);
    lot_.wake_one();
  } else {
    post(work);
  }
}

void thread_engine::share() noexcept {
  if (worker* self = this_worker; self != nullptr && self->owner == this) {
    publish(*self, self->aside);
    publish(*self, self->next);
  }
}

void thread_engine::keep_local() noexcept {
  if (worker* self = this_worker; self != nullptr && self->owner == this) {
    self->keeps_local = true;
  }
}

void thread_engine::stop() noexcept {
  real_time_engine::stop(); // First, because the watchdog writes to the workers' own memory.
  rescuers_.join();
  lot_.close();
  for (worker& each : workers_) {
    if (each.thread.joinable()) {
      each.thread.join();
    }
  }
}

void thread_engine::work(worker& self) {
  ::pthread_setname_np(::pthread_self(), "weir-worker");
  this_worker = &self;
  self.slice.store(&slice_flag, std::memory_order_release);
  start_watchdog();
  const auto next_job = [&] {
    job* own = self.queue.pop();
    return own != nullptr ? own : search(self);
  };
  while (job* found = next_job()) {
    run_chain(self, found);
  }
}

// Runs a job, and then whatever it and its successors post, until nothing follows.
void thread_engine::run_chain(worker& self, job* current) {
  for (int chain = 0; current != nullptr;) {
    self.jobs_begun.store(self.jobs_begun.load(std::memory_order_relaxed) + 1,
                          std::memory_order_relaxed);
    const bool unfinished = current->run();
    if (!self.aside.empty() && ++self.aside_for > max_jobs_aside) {
      publish(self, self.aside);
    }
    job* const newest = self.next.take();
    if (job* posted = newest != nullptr ? newest : self.aside.take()) {
      if (unfinished && std::exchange(self.keeps_local, false) && self.aside.empty()) {
        self.aside.put(*current);
        self.aside_for = 0;
      } else if (unfinished) {
        enqueue(self, *current);
      }
      current = posted;
    } else if (unfinished) {
      chain = max_chain;
    } else {
      current = nullptr;
    }
    if (slice_over()) {
      slice_flag.store(false, std::memory_order_relaxed);
      chain = max_chain;
      self.queue.promote_oldest();
      if (job* stranded = steal(self, 1)) {
        enqueue(self, *stranded);
      }
    }
    if (++chain > max_chain && current != nullptr) {
      chain = 0;
      current = self.queue.empty() ? current : self.queue.rotate(*current);
    }
  }
}

// Returns null when the engine stops.
job* thread_engine::search(worker& self) {
  lot_.start_searching();
  self.sees_work_since = never;
  for (;;) {
    const bool keeps_vigil = vigil_.take();
    // With half the workers spinning already, one more look is enough.
    const bool spin = keeps_vigil || 2 * lot_.searching() <= workers_.size();
    const time_point start = now();
    const time_point give_up = start + (keeps_vigil ? long_search_time : search_time);
    do {
      if (job* found = look_around(self, keeps_vigil)) {
        if (keeps_vigil) {
          vigil_.pass_on();
        }
        if (lot_.stop_searching() && work_waits()) {
          lot_.wake_one();
        }
        return found;
      }
      self.waiter.wait_a_moment();
    } while (spin && now() < give_up);

    if (keeps_vigil) {
      vigil_.end();
      pollers_.leave_alone();
    }
    self.jobs_are_short.store(false, std::memory_order_relaxed);
    self.awake.store(false);
    if (!lot_.park(self.berth, [this] { return work_waits(); })) {
      return nullptr;
    }
    self.awake.store(true);
    if (now() - start < long_search_time) {
      vigil_.call_for();
    }
    slice_flag.store(false, std::memory_order_relaxed);
    start_watchdog();
  }
}

job* thread_engine::look_around(worker& self, bool poll) {
  job* found = self.queue.pop();
  if (found == nullptr) {
    found = worth_stealing(self) ? steal(self, 0) : nullptr;
  }
  if (found == nullptr && poll) {
    pollers_.poll();
    found = self.next.take();
  }
  return found;
}

// A lone job behind short ones is about to run where its data is. Only one that stays is taken.
bool thread_engine::worth_stealing(worker& self) const {
  bool any = false;
  for (const worker& each : workers_) {
    const std::size_t waiting = each.queue.size();
    if (waiting > 1 || (waiting == 1 && !each.jobs_are_short.load(std::memory_order_relaxed))) {
      return true;
    }
    any = any || waiting == 1;
  }
  self.sees_work_since = any ? std::min(self.sees_work_since, now()) : never;
  return any && now() - self.sees_work_since >= search_time;
}

job* thread_engine::steal(worker& self, unsigned min_ticks_held_up) {
  const auto own = static_cast<std::size_t>(&self - workers_.data());
  for (std::size_t step = 1; step < workers_.size(); ++step) {
    worker& victim = workers_[(own + step) % workers_.size()];
    if (victim.ticks_held_up.load(std::memory_order_relaxed) >= min_ticks_held_up
        || !victim.awake.load(std::memory_order_relaxed)) {
      if (job* stolen = self.queue.steal_from(victim.queue)) {
        return stolen;
      }
    }
  }
  return nullptr;
}

void thread_engine::enqueue(worker& onto, job& work) noexcept {
  onto.queue.push(work);
  lot_.wake_one();
}

void thread_engine::publish(worker& owner, slot& held) noexcept {
  if (job* work = held.take()) {
    enqueue(owner, *work);
  }
}

bool thread_engine::work_waits() const noexcept {
  return std::ranges::any_of(workers_, [](const worker& each) { return !each.queue.empty(); });
}

} // namespace weir::detail
