#pragma once

#include "weir/actors/ref.hpp"
#include "weir/actors/this_actor.hpp"
#include "weir/streams/detail/meters.hpp"

#include <memory>
#include <vector>

// What a running stream is made of, for those who write operators.
//
// A stage owns the stage upstream of it, and has a `value_type` and one operation:
//
//     template <class Emit> progress pull(std::size_t demand, Emit&& emit);
//
// It calls `emit(value_type&&)` at most `demand` times, and not again once that returns false.
// Its work is in proportion to `demand`. A `demand` of 0 only looks for the end of the stream.
// It fails by throwing, and is cancelled by being destroyed. It is not pulled after `done` or a
// throw. It may be moved at any time between pulls, and owns all that it uses.
//
// Since `emit` is a template argument, neighbouring stages compile into one loop.
namespace weir {

namespace detail {
class wake_list;
} // namespace detail

enum class progress : std::uint8_t {
  ready,   ///< Pull again, when there is demand.
  waiting, ///< Nothing can be done until the stage wakes its `run_scope`.
  done,
};

/// Has a stream pulled again. Any thread may use it, even after the stream has ended.
class waker {
public:
  waker() = default;
  void wake() const noexcept;
  [[nodiscard]] bool stream_has_ended() const noexcept;

private:
  friend class run_scope;
  friend detail::wake_list;
  struct state;

  std::shared_ptr<state> state_;
};

/// Stops an actor when it goes.
class stop_guard {
public:
  explicit stop_guard(any_ref actor = {}) noexcept : actor_{std::move(actor)} {}
  stop_guard(stop_guard&& other) noexcept = default;
  stop_guard& operator=(stop_guard other) noexcept {
    std::swap(actor_, other.actor_);
    return *this;
  }
  ~stop_guard();

  explicit operator bool() const noexcept { return static_cast<bool>(actor_); }

private:
  any_ref actor_;
};

/// What the stages of one run share within one actor. It outlives them.
class run_scope : detail::task_observer, detail::timer {
public:
  run_scope() = default;

  /// A part of `outer`'s run, which says through `woken` when its own stages need a pull.
  run_scope(run_scope& outer, std::shared_ptr<detail::wake_list> woken);

  virtual ~run_scope() {
    if (waker_.state_) {
      mark_ended();
    }
  }

  [[nodiscard]] const weir::waker& waker();

  /// Wakes the stream by `moment`. Only the soonest is kept, so ask again at each pull.
  void wake_at(time_point moment);

  /// Wakes the stream once others have had a turn. Until then it counts as the soonest `wake_at`.
  void wake_soon();

  /// Starts `work` in this actor. Returns true if it has finished already; otherwise the stream is
  /// woken when it does. See `task::done` and `task::take`.
  bool start(detail::task_base& work) { return work.start(*this); }

  /// Runs `work`, which must not throw, in a new actor until it ends or the guard goes. A stream
  /// that ends waits for those actors before it gives its result.
  [[nodiscard]] stop_guard spawn(task<> work);

  /// Starts `work` in this actor, for a stage that it may outlive. It is cancelled when the run
  /// ends, and its result is ignored.
  void keep(task<> work);

  /// For the stages that show themselves to an observer.
  [[nodiscard]] detail::run_meter& meter() noexcept { return whole_->meter_; }

  // For whoever pulls the last stage.
  future<> woken();
  [[nodiscard]] bool has_spawned() const noexcept { return !spawned_.empty(); }
  task<> join_spawned();

private:
  friend detail::wake_list;

  void finished(detail::task_frame& frame) noexcept final;
  void expired() noexcept final;
  void mark_ended() const noexcept;

  run_scope* whole_ = this;
  detail::run_meter meter_;
  weir::waker waker_;
  time_point wakes_at_ = never;
  std::vector<any_ref> spawned_;
  std::vector<task<>> kept_;
};

/// Lets a stream bound its buffers in bytes too. A type that owns memory this cannot see says how
/// much with a member `byte_size()`.
template <class T>
constexpr std::size_t bytes_of(const T& element) {
  if constexpr (requires { element.byte_size(); }) {
    return element.byte_size();
  } else if constexpr (requires { element.ByteSizeLong(); }) {
    return sizeof(T) + element.ByteSizeLong();
  } else if constexpr (requires { element.first, element.second; }) {
    return bytes_of(element.first) + bytes_of(element.second);
  } else if constexpr (requires { element.begin(), element.size(); }) {
    using item = std::remove_cvref_t<decltype(*element.begin())>;
    std::size_t bytes = sizeof(T);
    if constexpr (std::is_trivially_copyable_v<item>) {
      bytes += element.size() * sizeof(item);
    } else {
      for (const item& each : element) {
        bytes += bytes_of(each);
      }
    }
    return bytes;
  } else {
    return sizeof(T);
  }
}

template <class Stage>
using element_of = typename Stage::value_type;

/// Pulls, and returns what `upstream` threw. What `emit` throws is not upstream's, and passes.
template <class Stage, class Emit>
result<progress> try_pull(Stage& upstream, std::size_t demand, Emit&& emit) {
  bool emitting = false;
  try {
    return upstream.pull(demand, [&](element_of<Stage>&& element) {
      emitting = true;
      const bool more = emit(std::move(element));
      emitting = false;
      return more;
    });
  } catch (...) {
    if (emitting) {
      throw;
    }
    return tl::make_unexpected(error::from(std::current_exception()));
  }
}

} // namespace weir
