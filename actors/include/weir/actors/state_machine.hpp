#pragma once

#include "weir/actors/detail/letter.hpp"

#include <optional>
#include <variant>

namespace weir {
namespace detail {

void stash_letter(owned<letter> message);
void unstash_letters();

} // namespace detail

/// An actor with a public member `state` of this type has handlers `on(State&, Message)`. A message
/// that has no handler in the current state is postponed until the state changes. The first state
/// is the initial one.
template <class... States>
class state_machine {
public:
  state_machine() = default;

  template <class State>
    requires(detail::occurrences<State, States...> == 1)
  state_machine(State initial) : current_{std::move(initial)} {}

  /// Moves to `next`. The state that a running handler was given stays valid until it returns.
  template <class State>
  void become(State next) {
    constexpr bool known = detail::occurrences<State, States...> == 1;
    static_assert(known, "weir: this is not one of the state machine's states.");
    if constexpr (known) {
      next_.emplace(std::move(next));
    }
    if (!lent_) {
      commit();
    }
  }

  template <class State>
  [[nodiscard]] bool is() const noexcept {
    return std::holds_alternative<State>(next_ ? *next_ : current_);
  }

  /// Holds the current state in place for a handler.
  class loan {
  public:
    explicit loan(state_machine& machine) noexcept : machine_{&machine} { machine.lent_ = true; }
    loan(loan&& other) noexcept : machine_{std::exchange(other.machine_, nullptr)} {}
    ~loan() {
      if (machine_ != nullptr) {
        machine_->lent_ = false;
        machine_->commit();
      }
    }

    [[nodiscard]] std::variant<States...>& state() const noexcept { return machine_->current_; }

  private:
    state_machine* machine_;
  };

private:
  void commit() {
    if (next_) {
      std::visit(
          [this]<class State>(State& next) { current_.template emplace<State>(std::move(next)); },
          *next_);
      next_.reset();
      detail::unstash_letters();
    }
  }

  std::variant<States...> current_;
  std::optional<std::variant<States...>> next_;
  bool lent_ = false;
};

} // namespace weir
