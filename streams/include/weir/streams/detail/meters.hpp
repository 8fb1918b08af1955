#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <string>

// How a running stream shows itself to a `stream_watch`. While there is none, these do nothing.
namespace weir::detail {

/// The name of the function that makes an operator, which is the operator's own.
struct operator_name {
  constexpr operator_name(const char* function = __builtin_FUNCTION()) noexcept : text{function} {}

  const char* text;
};

enum class stage_kind : std::uint8_t {
  operators, ///< A fused run of them, up to a `named` or to the end of the run.
  hop,       ///< Where elements come from another actor.
  remote,    ///< Where they come from another node.
};

struct stage_identity {
  stage_kind kind = stage_kind::operators;
  std::string name{};
  std::string peer{};     ///< The address of the node that offers a remote stage.
  std::uint64_t link = 0; ///< The same at the two ends of a hop, or of a remote stream.
};

/// A figure that one actor writes and any thread reads. It orders nothing.
template <class T>
class shown {
public:
  void set(T value) noexcept { value_.store(value, std::memory_order_relaxed); }
  [[nodiscard]] T get() const noexcept { return value_.load(std::memory_order_relaxed); }

private:
  std::atomic<T> value_{};
};

struct stage_probe {
  shown<std::uint64_t> elements;
  shown<std::uint64_t> demand;
  shown<std::uint64_t> buffered;
  shown<std::uint64_t> capacity;
  shown<bool> counts;
  shown<const stage_probe*> next; // Only to compare.

  // Guarded by the watch's lock.
  stage_identity identity;
  std::string operators;
  std::uint64_t number = 0;
  std::uint64_t samples = 0;
};

/// One run in one actor. A sampler reads `at`, which says where the run's time is going.
struct run_probe {
  shown<stage_probe*> at;         // Null while the run waits for a core.
  stage_probe* awaited = nullptr; // The first that, in this pull, had demand and nothing to give.
  stage_probe last;               // The operators after the last `named`.
  stage_probe output; // The hop or the node that it feeds. Its samples are backpressure.
  bool opening = true;
};

/// The number of watches in the process. A hint, so it orders nothing.
inline constinit std::atomic<int> stream_watches = 0;

class run_meter {
public:
  /// Joins the watch of the running actor's system, if it has one.
  void start() {
    if (stream_watches.load(std::memory_order_relaxed) > 0) [[unlikely]] {
      join();
    }
  }

  explicit operator bool() const noexcept { return static_cast<bool>(run_); }

  void note(operator_name opened) {
    if (run_ && run_->opening) [[unlikely]] {
      add_name(opened);
    }
  }

  /// Says where the run's elements go.
  void feeds(stage_identity output);

  void begin_pull(std::size_t demand) noexcept {
    if (run_) [[unlikely]] {
      run_->opening = false;
      run_->awaited = nullptr;
      run_->at.set(&run_->last);
      run_->last.demand.set(demand);
    }
  }

  /// The terminal has taken `count` elements.
  void consumed(std::size_t count) noexcept {
    if (run_) [[unlikely]] {
      run_->last.counts.set(true);
      run_->last.elements.set(run_->last.elements.get() + count);
    }
  }

  /// As `consumed`, for a terminal whose output had `room` for so many.
  void sent(std::size_t count, std::size_t room) noexcept;

  /// The stage that is being pulled holds `buffered` elements.
  void holds(std::size_t buffered, std::size_t capacity) noexcept {
    if (stage_probe* pulled = run_ ? run_->at.get() : nullptr) [[unlikely]] {
      pulled->buffered.set(buffered);
      pulled->capacity.set(capacity);
    }
  }

  /// The run is about to wait for one of its stages, or else to yield.
  void suspend(bool waits) {
    if (run_) [[unlikely]] {
      show_suspended(waits);
    }
  }

private:
  friend class stage_meter;

  struct leave {
    void operator()(run_probe* run) const noexcept;
  };

  void join();
  void add_name(operator_name opened);
  void show_suspended(bool waits);

  std::unique_ptr<run_probe, leave> run_;
};

/// One stage's place in its run, for as long as it lives.
class stage_meter {
public:
  stage_meter() = default;

  /// A stage of `operators` is those that were opened since the last such stage.
  stage_meter(run_meter& run, stage_identity identity);

  explicit operator bool() const noexcept { return static_cast<bool>(stage_); }
  [[nodiscard]] stage_probe* probe() const noexcept { return stage_.get(); }
  [[nodiscard]] shown<stage_probe*>& position() const noexcept {
    return stage_.get_deleter().run->at;
  }

  /// It was asked for `demand`, gave `count`, and perhaps `waits`.
  void pulled(std::size_t demand, std::size_t count, bool waits) noexcept {
    if (stage_) [[unlikely]] {
      show_pull(demand, count, waits);
    }
  }

  /// Only if it is watched.
  void holds(std::size_t buffered, std::size_t capacity) noexcept {
    stage_->buffered.set(buffered);
    stage_->capacity.set(capacity);
  }

private:
  struct leave {
    void operator()(stage_probe* stage) const noexcept;

    run_probe* run;
  };

  void show_pull(std::size_t demand, std::size_t count, bool waits) noexcept;

  std::unique_ptr<stage_probe, leave> stage_{nullptr, leave{nullptr}};
};

} // namespace weir::detail
