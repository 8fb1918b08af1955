#include "weir/actors.hpp"

// A template complains once for each set of arguments, so each case has types of its own.
// clang-format off

template <int>
struct stray {};
struct idle {};
struct busy {};

using counting = weir::protocol<int(int)>;

// error: weir: write each entry of a protocol as reply(message), with no references.
weir::protocol<int> not_a_signature;
// error: weir: write each entry of a protocol as reply(message), with no references.
weir::protocol<void(const idle&)> by_reference;
// error: weir: a protocol may list each message type only once.
weir::protocol<void(idle), int(idle)> repeated;
// error: weir: a ref takes a protocol, as in ref<my_actor::protocol>.
weir::ref<idle> ref_to_a_class;
// error: weir: a topic gives each subscriber a copy, so its message must be copyable.
weir::topic<std::unique_ptr<int>> move_only_topic;

void wrong_messages(const weir::ref<counting>& counter) {
  // error: weir: this message type is not in the ref's protocol.
  counter.tell(stray<1>{});
  // error: weir: this message type is not in the ref's protocol.
  static_cast<void>(counter.try_tell(stray<2>{}));
  // error: weir: this message type is not in the ref's protocol.
  counter.send(stray<3>{}).get();
  // error: weir: this message type is not in the ref's protocol.
  counter.ask(stray<4>{}).get();
  // error: weir: this message type is not in the ref's protocol.
  static_cast<void>(counter.try_ask(stray<5>{}));
  // error: weir: this message type is not in the ref's protocol.
  counter.forward(stray<6>{}, {});
}

void wrong_conversions(const weir::ref<counting>& counter) {
  // error: weir: a ref converts only to a ref of a subset of its protocol.
  const weir::receiver<idle> another_message = counter;
  // error: weir: a ref converts only to a ref of a subset of its protocol.
  const weir::receiver<int> another_reply = counter;
}

void wrong_state(weir::state_machine<idle>& machine) {
  // error: weir: this is not one of the state machine's states.
  machine.become(busy{});
}

// error: weir: an actor's class needs a public `using protocol = weir::protocol<...>;`.
struct no_protocol {};

// error: weir: no public constructor of this actor takes these arguments.
struct needs_an_argument {
  using protocol = weir::protocol<>;
  explicit needs_an_argument(int);
};

// error: weir: a message of this actor's protocol has no public on(...) handler.
struct no_handler {
  using protocol = counting;
};

// error: weir: a message of this actor's protocol has no public on(...) handler.
struct private_handler {
  using protocol = counting;
private:
  int on(int);
};

// error: weir: a handler must return the reply type that the protocol names.
struct wrong_reply {
  using protocol = counting;
  idle on(int);
};

// error: weir: a handler must return the reply type that the protocol names.
struct wrong_awaited_reply {
  using protocol = counting;
  weir::task<> on(int);
};

// error: weir: a handler that takes a promise must return void or task<>.
struct replies_twice {
  using protocol = counting;
  weir::task<int> on(int, weir::promise<int>);
};

// error: weir: on_start and on_stop must return void or task<>.
struct hook_with_a_result {
  using protocol = weir::protocol<>;
  weir::task<bool> on_start();
};

// error: weir: an actor's concurrency must be at least 1.
struct no_concurrency {
  using protocol = weir::protocol<>;
  static constexpr int concurrency = 0;
};

// error: weir: a state machine handles one message at a time, so drop its concurrency.
struct concurrent_machine {
  using protocol = weir::protocol<>;
  static constexpr int concurrency = 2;
  weir::state_machine<idle, busy> state;
};

// error: weir: a message of this actor's protocol has no on(...) handler in any state.
struct deaf_machine {
  using protocol = counting;
  weir::state_machine<idle, busy> state;
};

void wrong_actors(weir::system& actors) {
  actors.spawn<no_protocol>();
  actors.spawn<needs_an_argument>();
  actors.spawn<no_handler>();
  actors.spawn<private_handler>();
  actors.spawn<wrong_reply>();
  actors.spawn<wrong_awaited_reply>();
  actors.spawn<replies_twice>();
  actors.spawn<hook_with_a_result>();
  actors.spawn<no_concurrency>();
  actors.spawn<concurrent_machine>();
  actors.spawn<deaf_machine>();
}
