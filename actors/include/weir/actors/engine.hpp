#pragma once

#include "weir/actors/detail/timer.hpp"

#include <condition_variable>
#include <cstdint>
#include <mutex>

namespace weir {

/// A piece of work that an engine runs. It keeps itself alive until it has run.
class job {
public:
  /// Returns true if there is more to do, once other jobs have had a turn.
  virtual bool run() noexcept = 0;

protected:
  ~job() = default;
};

class alarm : public detail::deadline_entry {
public:
  /// Returns when to ring again, or `never`. It may post jobs, but not arm or disarm.
  virtual time_point ring() noexcept = 0;

protected:
  ~alarm() = default;
};

namespace detail {

/// Rings each alarm of the heap that is due by `now`.
void ring_due(deadline_heap& alarms, time_point now);

} // namespace detail

/// What an ordinary thread waits on. The waiter may destroy it as soon as it sees it open.
class gate {
public:
  void open() noexcept;
  [[nodiscard]] bool is_open() const noexcept;

  /// Waits in real time.
  bool wait_until(time_point deadline) noexcept;

private:
  mutable std::mutex mutex_;
  std::condition_variable opened_;
  bool open_ = false;
};

/// A source of events that an idle worker can look at itself, which saves a hand-over between two
/// threads for each. It must work without that too.
class poller {
public:
  /// Handles what is ready, without waiting. It may post jobs.
  virtual void poll() noexcept = 0;

  /// The worker that was polling is going to sleep.
  virtual void left_alone() noexcept = 0;

protected:
  ~poller() = default;
};

/// The seam for scheduling, time and randomness. The default engine has threads and a real clock;
/// the test kit's has one thread, a virtual clock and a seed. Any thread may call it.
class engine {
public:
  virtual ~engine() = default;

  virtual void post(job& work) noexcept = 0;

  /// As `post`, for an actor's first turn. Running the newest of those first keeps a tree of
  /// spawns as small in memory as it is deep.
  virtual void post_newborn(job& work) noexcept { post(work); }

  /// Lets another core take what the caller has posted, because the caller has more to do.
  virtual void share() noexcept {}

  /// The opposite: if the caller now yields, what it has posted runs first on this core, and then
  /// the caller again.
  virtual void keep_local() noexcept {}

  /// On return from `remove_poller`, the poller is not being called, and will not be.
  virtual void add_poller(poller& /*added*/) {}
  virtual void remove_poller(poller& /*removed*/) noexcept {}

  /// Runs a job that may block, away from the actors.
  virtual void offload(job& work) = 0;

  [[nodiscard]] virtual time_point now() const noexcept = 0;
  virtual void arm(alarm& bell, time_point due) = 0;

  /// On return the alarm is not ringing, and will not.
  virtual void disarm(alarm& bell) noexcept = 0;

  virtual std::uint64_t random() noexcept = 0;

  /// Holds an ordinary thread until the gate opens (true) or the deadline passes (false).
  virtual bool wait(gate& until, time_point deadline) = 0;

  /// Runs the jobs that are left, and ends its threads.
  virtual void stop() noexcept = 0;
};

} // namespace weir
