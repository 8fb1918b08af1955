#pragma once

#include "support/catch.hpp"

#include "weir/actors/engine.hpp"
#include "weir/supervision.hpp"
#include "weir/testkit.hpp"

#include <map>

namespace weir::test {

using namespace std::chrono_literals;
using Catch::Matchers::ContainsSubstring;

/// Adds to the instance's total, and gives the total.
struct add {
  int amount = 1;
};

/// Written to the journal as `name:text`.
struct note {
  std::string text;
};

struct boom {};

struct quit {
  exit_reason reason{};
};

/// A handler that awaits.
struct nap {
  duration length;
};

/// A handler that calls `hold_thread`.
struct hang {};

/// Does not return for an hour of virtual time, whatever the actor is told. The rest of the world
/// runs on inside the call, as it would on other threads.
inline void hold_thread(context& ctx) {
  engine& clock = ctx.self().endpoint().engine();
  gate never_opened;
  clock.wait(never_opened, clock.now() + 1h);
}

/// How every instance of one `worker` behaves.
struct habits {
  int failing_starts = 0;
  duration start_takes{};
  duration stop_takes{};
  std::function<void(context&)> when_made{};
};

/// Apart from `stage` so that it outlives the world, whose shutdown still writes to it.
struct script {
  void write(const std::string& entry) { journal += (journal.empty() ? "" : " ") + entry; }

  std::string journal;
  std::map<std::string, habits> habits_of;
};

/// Writes `+name` when it has started, `!name` when it fails to, and `-name` when it has been
/// stopped in an orderly way.
class worker {
public:
  using protocol =
      weir::protocol<int(add), void(note), void(boom), void(quit), void(nap), void(hang)>;

  worker(context& ctx, script* plot, std::string name)
      : ctx_{ctx}, plot_{*plot}, name_{std::move(name)}, habits_{plot_.habits_of[name_]} {
    if (habits_.when_made) {
      habits_.when_made(ctx);
    }
  }

  task<> on_start() {
    co_await sleep(habits_.start_takes);
    if (habits_.failing_starts > 0) {
      --habits_.failing_starts;
      plot_.write('!' + name_);
      throw std::runtime_error{"no database"};
    }
    plot_.write('+' + name_);
  }

  task<> on_stop() {
    if (!quitting_) {
      co_await sleep(habits_.stop_takes);
      plot_.write('-' + name_);
    }
  }

  int on(add more) { return total_ += more.amount; }
  void on(const note& entry) { plot_.write(name_ + ':' + entry.text); }
  static void on(boom) { throw std::runtime_error{"boom"}; }
  static task<> on(nap rest) { co_await sleep(rest.length); }
  void on(hang) { hold_thread(ctx_); }

  void on(quit order) {
    quitting_ = true;
    ctx_.stop(std::move(order.reason));
  }

private:
  context& ctx_;
  script& plot_;
  std::string name_;
  habits& habits_;
  int total_ = 0;
  bool quitting_ = false;
};

using worker_ref = ref<worker::protocol>;

inline const supervisor_options patient{.restarts = unlimited};

/// The code of the error that `outcome` ends in, if it does. This uses the future up.
template <class T>
std::optional<errc> failure_of(future<T>& outcome) {
  const auto ended = std::move(outcome).as_result().get();
  return ended ? std::nullopt : std::optional{ended.error().code()};
}

template <class T>
std::optional<errc> failure_of(future<T>&& outcome) {
  return failure_of(outcome);
}

/// The code of the `weir::error` that `call` throws, if it does.
std::optional<errc> thrown_by(const std::invocable auto& call) {
  try {
    call();
    return std::nullopt;
  } catch (const error& failure) {
    return failure.code();
  }
}

/// A world, and a journal of what the workers in it do.
class stage : public script, public world {
public:
  explicit stage(std::uint64_t seed = 1) : world{seed} { root().events().subscribe(events_.ref()); }

  supervisor top(strategy restarts = one_for_one, supervisor_options options = {}) {
    options.name = "top";
    return supervisor{root(), restarts, std::move(options)};
  }

  child_spec<worker::protocol> worker_named(std::string name) {
    return detail::actor_child<worker>(static_cast<script*>(this), std::move(name));
  }

  worker_ref hire(const supervisor& tree, child_options options) {
    auto spec = worker_named(options.name);
    return tree.child(std::move(options), std::move(spec));
  }

  /// Starts the tree, and forgets what that wrote.
  void start(const supervisor& tree) {
    tree.start().get();
    happened();
  }

  /// Lets `length` pass, and gives what has been written since the last call.
  std::string happened(duration length = {}) {
    advance(length);
    return std::exchange(journal, {});
  }

  /// The events of one kind since the last call.
  template <class Event>
  std::vector<Event> reported() {
    settle();
    std::vector<Event> found;
    for (const event& each : events_.collect()) {
      if (const auto* wanted = std::get_if<Event>(&each)) {
        found.push_back(*wanted);
      }
    }
    return found;
  }

private:
  probe<event> events_{*this};
};

/// Seeds for a test that should hold under any interleaving.
inline auto some_seeds() {
  return Catch::Generators::range<std::uint64_t>(1, 9);
}

} // namespace weir::test
