#pragma once

#include "weir/actors/context.hpp"

#include <memory>
#include <string>
#include <vector>

namespace weir {

struct system_options {
  /// Threads that run actors. 0 means the cores that the affinity mask and cgroup quota allow.
  unsigned workers = 0;

  /// The most threads that `blocking` uses. Further calls wait their turn.
  unsigned blocking_threads = 32;

  /// How long shutdown may take. Container runtimes wait at least this long after SIGTERM.
  duration shutdown_deadline = std::chrono::seconds{10};

  /// Events of each kind logged a second, at most; the rest are counted. 0 turns the log off.
  unsigned log_events_per_second = 20;
};

struct shutdown_report {
  /// The actors that had not stopped by the deadline.
  std::vector<std::string> missed;

  /// The signal that began the shutdown, or 0.
  int signal = 0;

  /// A failure if the root of the system crashed, as when a top supervisor gives up.
  exit_reason reason;
};

namespace detail {
class main_run;
} // namespace detail

/// A tree of actors and the threads that run them. Destroying it shuts it down.
class system {
public:
  explicit system(const system_options& options = {});

  /// Runs on the given engine, as the test kit does.
  system(const system_options& options, std::unique_ptr<engine> runs_on);

  /// For `weir::inside`.
  explicit system(detail::runtime& made);

  system(const system&) = delete;
  system& operator=(const system&) = delete;
  ~system();

  /// The parent of the top-level actors.
  [[nodiscard]] context& root() const noexcept { return *root_; }

  template <class Actor, class... Args>
  auto spawn(spawn_options options, Args&&... args) {
    return root().spawn<Actor>(std::move(options), std::forward<Args>(args)...);
  }

  template <class Actor, class... Args>
  auto spawn(Args&&... args)
    requires(detail::occurrences<spawn_options, std::remove_cvref_t<Args>...> == 0)
  {
    return root().spawn<Actor>(std::forward<Args>(args)...);
  }

  /// Runs `work` inside the root, holding this ordinary thread until it has the result.
  template <awaitable Awaitable>
  awaited_t<Awaitable> run(Awaitable work) {
    auto [done, outcome] =
        detail::make_promise_at<awaited_t<Awaitable>>(detail::endpoint_of(root()));
    launch(detail::fulfil_later(std::move(done), std::move(work)));
    auto finished = std::move(outcome).as_result().get();
    if (!finished) {
      raise_if_interrupted(finished.error());
    }
    return detail::value_or_raise(std::move(finished));
  }

  /// As above, for a function or a coroutine that takes the root's context.
  template <std::invocable<context&> Function>
  auto run(Function function) {
    return run(detail::call_as_task(std::move(function), std::ref(root())));
  }

  /// Holds this thread until `context::shut_down`, SIGINT or SIGTERM, and then shuts down.
  /// A second signal ends the process at once.
  shutdown_report serve();

  /// Drains and stops the actors, each parent before its children and the newest child first.
  /// Near the deadline it kills whatever is left, and names those that held the rest up. A handler
  /// that never returns cannot be killed, so its system's threads then stay until the process ends.
  shutdown_report shutdown();

  /// The number of dead letters so far.
  [[nodiscard]] std::uint64_t dead_letters() const noexcept;

private:
  friend class detail::main_run;

  shutdown_report shut_down_within(duration limit, std::vector<std::string> missed);
  void launch(task<> work);
  void raise_if_interrupted(const error& failure) const;

  context* root_;
  detail::endpoint_ptr keep_root_;
  std::optional<shutdown_report> report_;
};

} // namespace weir
