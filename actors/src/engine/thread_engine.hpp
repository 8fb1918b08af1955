#pragma once

#include "parking_lot.hpp"
#include "poller_set.hpp"
#include "real_time_engine.hpp"
#include "run_queue.hpp"
#include "spin_waiter.hpp"
#include "vigil.hpp"

#include <vector>

namespace weir::detail {

/// The default engine: workers that steal from each other.
///
/// A job posted by a worker runs next on that worker, with its data still in the cache and without
/// waking anyone. A watchdog, which ticks only while some worker is awake, makes that safe: it
/// ends time slices, and hands on the jobs of a worker that is held up in one long handler.
class thread_engine final : public real_time_engine, alarm {
public:
  explicit thread_engine(const system_options& options);
  ~thread_engine() override { stop(); }

  void post(job& work) noexcept override;
  void post_newborn(job& work) noexcept override;
  void share() noexcept override;
  void keep_local() noexcept override;
  void add_poller(poller& added) override { pollers_.add(added); }
  void remove_poller(poller& removed) noexcept override { pollers_.remove(removed); }
  void stop() noexcept override;

private:
  /// Holds a job that thieves do not see. Only its worker puts one in; the watchdog may take it.
  class slot {
  public:
    [[nodiscard]] bool empty() const noexcept {
      return job_.load(std::memory_order_relaxed) == nullptr;
    }
    void put(job& work) noexcept { job_.store(&work, std::memory_order_release); }
    job* take() noexcept {
      return empty() ? nullptr : job_.exchange(nullptr, std::memory_order_acquire);
    }

  private:
    std::atomic<job*> job_ = nullptr;
  };

  struct alignas(128) worker {
    thread_engine* owner = nullptr;

    slot next;

    // While jobs are short, the one that `next` displaces waits here for a few of them. Waking
    // another core for it would cost more than running it.
    slot aside;
    int aside_for = 0;
    bool keeps_local = false;
    time_point sees_work_since = never;
    spin_waiter waiter;
    parking_lot::berth berth;
    std::atomic<bool> jobs_are_short = false;

    std::atomic<std::uint64_t> jobs_begun = 0;
    std::atomic<std::atomic<bool>*> slice = nullptr;
    std::thread thread;

    alignas(64) run_queue queue;
    std::atomic<bool> awake = true;
    std::atomic<unsigned> ticks_held_up = 0;
    std::uint64_t jobs_at_last_tick = 0; // The watchdog's own.
  };

  void work(worker& self);
  void run_chain(worker& self, job* current);
  job* search(worker& self);
  job* look_around(worker& self, bool poll);
  bool worth_stealing(worker& self) const;
  job* steal(worker& self, unsigned min_ticks_held_up);
  void enqueue(worker& onto, job& work) noexcept;
  void publish(worker& owner, slot& held) noexcept;
  [[nodiscard]] bool work_waits() const noexcept;

  // In watchdog.cpp.
  void start_watchdog();
  time_point ring() noexcept override;
  unsigned inspect(worker& each) noexcept;
  void rescue();

  static thread_local constinit worker* this_worker;

  std::vector<worker> workers_;
  parking_lot lot_;
  vigil vigil_;
  poller_set pollers_;

  // Sequentially consistent, against each worker's `awake`.
  std::atomic<bool> watching_ = false;

  unsigned ticks_all_held_up_ = 0;
  blocking_pool rescuers_;
  std::atomic<bool> rescue_waits_ = false; // Keeps rescues from piling up; it orders nothing.
};

} // namespace weir::detail
