#pragma once

#include "weir/actors/state_machine.hpp"

// Finds and calls the handler for a letter. `State...` is empty, or the actor's current state.
namespace weir::detail {

template <class Actor, class Message, class... State>
concept replies_by_return = requires(Actor& actor, Message message, State&... state) {
  actor.on(state..., std::move(message));
};

template <class Actor, class Message, class Reply, class... State>
concept replies_by_promise =
    requires(Actor& actor, Message message, promise<Reply> reply, State&... state) {
      actor.on(state..., std::move(message), std::move(reply));
    };

template <class Actor, class Message, class Reply, class... State>
concept handles = replies_by_return<Actor, Message, State...>
                  || replies_by_promise<Actor, Message, Reply, State...>;

template <class Actor>
concept has_states =
    requires(Actor& actor) { []<class... States>(state_machine<States...>&) {}(actor.state); };

template <class Reply, class... Value>
void answer(letter& question, Value&&... value) {
  if (question.reply) {
    promise<Reply>{std::move(question.reply)}.set(std::forward<Value>(value)...);
  }
}

// The actor keeps the letter until this finishes, so a handler may take its message by reference.
template <class Reply, class Awaitable>
task<> answer_later(letter& question, Awaitable handler) {
  if constexpr (std::is_void_v<Reply>) {
    co_await std::move(handler);
    answer<Reply>(question);
  } else {
    answer<Reply>(question, co_await std::move(handler));
  }
}

template <class Call>
concept gives_nothing = std::is_void_v<eventual_result_t<Call>>;

/// Calls a function that gives nothing. Returns what is left to await, or an empty task.
template <std::invocable Call>
task<> rest_of(Call call) {
  if constexpr (!gives_nothing<Call>) {
    return {}; // The caller has the compile error for this.
  } else if constexpr (awaitable<decltype(call())>) {
    return as_task(call());
  } else {
    call();
    return {};
  }
}

/// Returns the rest of the handler, or an empty task if it has finished.
template <class Reply, class Actor, class Message, class... State>
task<> call_handler(Actor& actor, letter_of<Message>& question, State&... state) {
  if constexpr (replies_by_promise<Actor, Message, Reply, State...>) {
    const auto call = [&] {
      return actor.on(state..., std::move(question.message),
                      promise<Reply>{std::move(question.reply)});
    };
    static_assert(gives_nothing<decltype(call)>,
                  "weir: a handler that takes a promise must return void or task<>.");
    return rest_of(call);
  } else {
    const auto call = [&] { return actor.on(state..., std::move(question.message)); };
    constexpr bool fits = std::is_convertible_v<eventual_result_t<decltype(call)>, Reply>;
    static_assert(fits, "weir: a handler must return the reply type that the protocol names.");
    if constexpr (fits && awaitable<decltype(call())>) {
      return answer_later<Reply>(question, call());
    } else if constexpr (fits && std::is_void_v<Reply>) {
      call();
      answer<Reply>(question);
    } else if constexpr (fits) {
      answer<Reply>(question, call());
    }
  }
  return {};
}

template <class Loan>
task<> holding(Loan given, task<> handler) {
  const Loan loan = std::move(given);
  // A temporary, so that a cancelled handler is destroyed before the state that it was lent.
  co_await task<>{std::move(handler)};
}

template <class Reply, class Actor, class Message, class... States>
task<> call_in_state(Actor& actor, letter_of<Message>& question,
                     state_machine<States...>& machine) {
  static_assert(handles<Actor, Message, Reply> || (handles<Actor, Message, Reply, States> || ...),
                "weir: a message of this actor's protocol has no on(...) handler in any state.");
  typename state_machine<States...>::loan loan{machine};
  task<> rest = std::visit(
      [&]<class State>(State& state) -> task<> {
        if constexpr (handles<Actor, Message, Reply, State>) {
          return call_handler<Reply>(actor, question, state);
        } else if constexpr (handles<Actor, Message, Reply>) {
          return call_handler<Reply>(actor, question);
        } else {
          stash_letter(seal(std::move(question.message)));
          return {};
        }
      },
      loan.state());
  return rest ? holding(std::move(loan), std::move(rest)) : task<>{};
}

/// Crashes the running actor.
void handler_threw(error cause, letter& message) noexcept;

// Catching here, and not in the run loop, leaves the unwinder the fewest frames to walk.
template <class Actor>
task<> dispatch(void* object, letter& sealed) noexcept {
  Actor& actor = *static_cast<Actor*>(object);
  task<> rest;
  const auto call = [&]<class Message, class Reply>(letter_of<Message>& question,
                                                    std::type_identity<Reply>) {
    if constexpr (has_states<Actor>) {
      rest = call_in_state<Reply>(actor, question, actor.state);
    } else if constexpr (handles<Actor, Message, Reply>) {
      rest = call_handler<Reply>(actor, question);
    } else {
      static_assert(handles<Actor, Message, Reply>,
                    "weir: a message of this actor's protocol has no public on(...) handler.");
    }
  };
  if (auto thrown = guarded([&] { visit_letter(typename Actor::protocol{}, sealed, call); }))
      [[unlikely]] {
    handler_threw(std::move(*thrown), sealed);
  }
  return rest;
}

} // namespace weir::detail
