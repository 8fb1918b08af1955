#pragma once

#include "weir/streams/pipeline.hpp"

#include <atomic>

namespace weir::detail {

[[noreturn]] void throw_used_twice(const char* what);

/// A source of elements that already exist somewhere, and so can go to only one run. It holds the
/// stage itself, whose destructor therefore runs even if no one ever opens it.
template <class Stage>
class [[nodiscard]] single_use {
public:
  using value_type = element_of<Stage>;

  single_use(Stage stage, const char* what)
      : slot_{std::make_shared<slot>(std::move(stage), what)} {}

  Stage open(run_scope& scope) const {
    if (slot_->taken.test_and_set()) {
      throw_used_twice(slot_->what);
    }
    Stage stage = std::move(slot_->stage);
    stage.attach(scope);
    return stage;
  }

private:
  struct slot {
    slot(Stage given, const char* name) : stage{std::move(given)}, what{name} {}

    Stage stage;
    const char* what;
    std::atomic_flag taken; // Only picks the one caller who may touch `stage`.
  };

  std::shared_ptr<slot> slot_;
};

/// A share of a state, which calls `Leave` on it when it goes.
template <class State, auto Leave>
class membership {
public:
  explicit membership(std::shared_ptr<State> state) noexcept : state_{std::move(state)} {}
  membership(membership&&) noexcept = default;
  ~membership() {
    if (state_) {
      ((*state_).*Leave)();
    }
  }

  State* operator->() const noexcept { return state_.get(); }
  [[nodiscard]] const std::shared_ptr<State>& share() const noexcept { return state_; }

private:
  std::shared_ptr<State> state_;
};

} // namespace weir::detail
