#include "sweep.hpp"

#include "weir/supervision.hpp"

namespace bench::sweep {
namespace {

template <std::size_t Bytes>
work tell_strings(weir::context& ctx, number size) {
  const tally total{size};
  const auto receiver = ctx.spawn<counter<std::string>>(total, size);
  for (number each = 0; each < size; ++each) {
    receiver.tell(std::string(Bytes, 'x'));
  }
  co_return co_await total.reached();
}

template <class Message>
weir::task<> send_all(weir::receiver<Message> receiver, number count, Message message) {
  while (count-- > 0) {
    co_await receiver.send(message);
  }
}

template <std::size_t Bytes, std::uint32_t Capacity>
work send_strings(weir::context& ctx, number size) {
  const tally total{size};
  co_await send_all(
      ctx.spawn<counter<std::string>>({.mailbox = {.capacity = Capacity}}, total, size), size,
      std::string(Bytes, 'x'));
  co_return co_await total.reached();
}

work many_senders(weir::context& ctx, number size) {
  const tally total{size};
  const auto receiver = ctx.spawn<counter<number>>({.mailbox = {.capacity = 16}}, total, size);
  for (number each = 0; each < size / 10; ++each) {
    ctx.launch(send_all(receiver, 10, each));
  }
  co_return co_await total.reached();
}

work drop_oldest(weir::context& ctx, number size) {
  const auto receiver = ctx.spawn<echo>({.mailbox = {64, weir::overflow::drop_oldest}});
  for (number each = 1; each < size; ++each) {
    receiver.tell(each);
  }
  co_return co_await receiver.ask(size);
}

template <bool Suspends>
struct awaiting_echo {
  using protocol = echo::protocol;

  static work on(number value) {
    if constexpr (Suspends) {
      co_await weir::yield();
    }
    co_return value;
  }
};

work tell_then_ask(weir::ref<echo::protocol> receiver, number size) {
  for (number each = 1; each < size; ++each) {
    co_await receiver.send(each);
  }
  co_return co_await receiver.ask(size);
}

template <class Actor>
work through(weir::context& ctx, number size) {
  return tell_then_ask(ctx.spawn<Actor>(), size);
}

constexpr number same(number value) {
  return value;
}

template <class Routing, std::size_t Members>
work through_pool(weir::context& ctx, number size) {
  return tell_then_ask(ctx.spawn<weir::pool<echo, Routing>>(weir::pool_options{.size = Members}),
                       size);
}

struct key {};

/// Postpones every number until it is opened.
struct gate {
  using protocol = weir::protocol<number(number), void(key)>;

  struct shut {};
  struct open {};
  weir::state_machine<shut, open> state;

  void on(key /*turned*/) { state.become(open{}); }
  static number on(open& /*now*/, number value) { return value; }
};

work stash(weir::context& ctx, number size) {
  const auto receiver = ctx.spawn<gate>();
  for (number each = 1; each < size; ++each) {
    receiver.tell(each);
  }
  receiver.tell(key{});
  co_return co_await receiver.ask(size);
}

/// With `Churn`, a subscriber comes and goes before each message.
template <bool Churn>
work publish(weir::context& ctx, number size) {
  constexpr number published = 100;
  const tally total{size};
  const weir::topic<number> news;
  for (number each = 0; each < size / published; ++each) {
    news.subscribe(ctx.spawn<counter<number>>(total, published));
  }
  const auto visitor = ctx.spawn<counter<number>>(total, published);
  for (number each = 0; each < published; ++each) {
    if constexpr (Churn) {
      news.subscribe(visitor);
      news.unsubscribe(visitor);
    }
    news.publish(each);
  }
  co_return co_await total.reached();
}

work dead_letters(weir::context& ctx, number size) {
  const auto gone = ctx.spawn<echo>();
  gone.stop();
  co_await gone.stopped();
  const tally total{size};
  ctx.events().subscribe(ctx.spawn<counter<weir::event>>(total, size));
  for (number each = 0; each < size; ++each) {
    gone.tell(each);
  }
  co_return co_await total.reached();
}

} // namespace

features messages() {
  return {
      {"tell-100-bytes", 300'000, tell_strings<100>},
      {"tell-64k", 2'000, tell_strings<65536>},
      {"send-100-bytes", 300'000, send_strings<100, 1024>},
      {"send-64k", 5'000, send_strings<65536, 1024>},
      {"send-to-full", 100'000, send_strings<8, 1>},
      {"send-from-many", 100'000, many_senders},
      {"drop-oldest", 300'000, drop_oldest},
      {"handler", 500'000, through<echo>},
      {"handler-coroutine", 500'000, through<awaiting_echo<false>>},
      {"handler-suspending", 200'000, through<awaiting_echo<true>>},
      {"stash", 10'000, stash},
      {"topic", 1'000'000, publish<false>},
      {"topic-churning", 1'000'000, publish<true>},
      {"dead-letters", 100'000, dead_letters},
      {"pool-in-turn", 300'000, through_pool<weir::round_robin, 8>},
      {"pool-by-key", 300'000, through_pool<weir::by_key<same>, 8>},
      {"pool-first-free", 100'000, through_pool<weir::first_free, 8>},
      {"pool-least-loaded", 300'000, through_pool<weir::least_loaded, 8>},
      {"pool-least-of-1000", 300'000, through_pool<weir::least_loaded, 1000>},
  };
}

} // namespace bench::sweep
