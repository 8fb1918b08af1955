#pragma once

#include "weir/streams/pipeline.hpp"

// The two ends of a stage that does more than pass elements straight on.
namespace weir::detail {

/// The `emit` of one pull, with the demand that is left.
template <class Emit>
class outlet {
public:
  outlet(std::size_t demand, Emit& emit) noexcept : room_{demand}, emit_{emit} {}

  /// 0 once the demand is met, or `emit` has returned false.
  [[nodiscard]] std::size_t room() const noexcept { return room_; }

  /// In a `catch`, true if the exception came from downstream.
  [[nodiscard]] bool emitting() const noexcept { return emitting_; }

  template <class T>
  bool operator()(T&& element) {
    emitting_ = true;
    const bool more = emit_(std::forward<T>(element));
    emitting_ = false;
    room_ = more ? room_ - 1 : 0;
    return more;
  }

private:
  std::size_t room_;
  bool emitting_ = false;
  Emit& emit_;
};

/// An upstream stage that is freed as soon as it ends, and whose failure is kept until the
/// elements before it have gone.
template <class Stage>
class inlet {
public:
  inlet() = default;
  explicit inlet(Stage stage) : stage_{std::move(stage)} {}

  /// Gives `done` once it has ended, and may still be called. What `take` throws counts as
  /// upstream's failure, unless it came through `out`.
  template <class Emit, class Take>
  progress pull(std::size_t demand, const outlet<Emit>& out, Take&& take) {
    progress state = progress::done;
    if (stage_) {
      attempt(out, [&] { state = stage_->pull(demand, take); });
    }
    if (state == progress::done) {
      stage_.reset();
    }
    return state;
  }

  /// Calls `body`, and counts what it throws likewise.
  template <class Emit, class Body>
  void attempt(const outlet<Emit>& out, Body&& body) {
    try {
      body();
    } catch (...) {
      if (out.emitting()) {
        throw;
      }
      close(std::current_exception());
    }
  }

  [[nodiscard]] bool ended() const noexcept { return !stage_; }
  [[nodiscard]] const std::exception_ptr& failure() const noexcept { return failure_; }

  /// Cancels upstream, and ends as given, however upstream did. Not from inside `pull`.
  void close(std::exception_ptr failure = nullptr) noexcept {
    stage_.reset();
    failure_ = std::move(failure);
  }

  void reopen(Stage stage) {
    close();
    stage_.emplace(std::move(stage));
  }

  /// Passes the end on: throws the failure, or gives `done`.
  [[nodiscard]] progress finish() const {
    if (failure_) {
      std::rethrow_exception(failure_);
    }
    return progress::done;
  }

private:
  std::optional<Stage> stage_;
  std::exception_ptr failure_;
};

constexpr progress ready_if(bool more_to_do) noexcept {
  return more_to_do ? progress::ready : progress::waiting;
}

void expect_at_least_one(std::size_t count, const char* what);
void expect_positive(duration length, const char* what);

} // namespace weir::detail
