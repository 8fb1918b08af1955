#pragma once

#include "parking_lot.hpp"
#include "real_time_engine.hpp"
#include "run_queue.hpp"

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
  void share() noexcept override;
  void stop() noexcept override;

private:
  struct alignas(128) worker {
    thread_engine* owner = nullptr;

    // Only the worker stores a job here, with release. Whoever takes it exchanges, with acquire.
    std::atomic<job*> next = nullptr;

    std::atomic<std::uint64_t> jobs_begun = 0;
    std::atomic<std::atomic<bool>*> slice = nullptr;
    std::thread thread;

    alignas(64) run_queue queue;
    std::atomic<bool> awake = true;
    std::atomic<unsigned> ticks_held_up = 0;
    std::uint64_t jobs_at_last_tick = 0; // The watchdog's own.

    job* take_next() noexcept;
  };

  void work(worker& self);
  void run_chain(worker& self, job* current);
  job* search(worker& self);
  job* steal(worker& self, unsigned min_ticks_held_up);
  void enqueue(worker& onto, job& work) noexcept;
  [[nodiscard]] bool work_waits() const noexcept;

  // In watchdog.cpp.
  void start_watchdog();
  time_point ring() noexcept override;
  unsigned inspect(worker& each) noexcept;
  void rescue();

  static thread_local constinit worker* this_worker;

  std::vector<worker> workers_;
  parking_lot lot_;

  // Sequentially consistent, against each worker's `awake`.
  std::atomic<bool> watching_ = false;

  unsigned ticks_all_held_up_ = 0;
  blocking_pool rescuers_;
  std::atomic<bool> rescue_waits_ = false; // Keeps rescues from piling up; it orders nothing.
};

} // namespace weir::detail
