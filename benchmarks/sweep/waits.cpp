#include "sweep.hpp"

#include "weir/supervision.hpp"

#include <numeric>

namespace bench::sweep {
namespace {

/// Scattered over 10 ms, so that timers are not set in the order they fall due.
weir::duration scattered(number index) {
  return std::chrono::microseconds{index * 7919 % 10'000};
}

work timers(weir::context& ctx, number size) {
  const tally total{size};
  for (number each = 0; each < size; ++each) {
    ctx.after(scattered(each), [total] { total.add(); });
  }
  co_return co_await total.reached();
}

struct sleeper {
  using protocol = weir::protocol<>;

  sleeper(weir::context& ctx, weir::duration delay, const tally& total) {
    ctx.after(delay, [total] { total.add(); });
  }
};

work timers_apart(weir::context& ctx, number size) {
  const tally total{size};
  for (number each = 0; each < size; ++each) {
    ctx.spawn<sleeper>(scattered(each), total);
  }
  co_return co_await total.reached();
}

work timers_replaced(weir::context& ctx, number size) {
  const tally total{size};
  for (const weir::duration delay : {weir::duration{1h}, weir::duration{1ms}}) {
    for (number each = 0; each < size; ++each) {
      ctx.after(delay + scattered(each), [total] { total.add(); }, std::to_string(each));
    }
  }
  co_return co_await total.reached();
}

/// Answers no one until it has `expected` questions.
struct hoarder {
  using protocol = echo::protocol;

  explicit hoarder(number all) : expected{all} {}

  void on(number /*question*/, weir::promise<number> reply) {
    held.push_back(std::move(reply));
    if (held.size() == expected) {
      std::ranges::for_each(held, [](auto& each) { each.set(1); });
    }
  }

  number expected;
  std::vector<weir::promise<number>> held;
};

work asks_outstanding(weir::context& ctx, number size) {
  const auto server = ctx.spawn<hoarder>(size);
  std::vector<weir::future<number>> asked;
  while (asked.size() < size) {
    asked.push_back(server.ask(size, 1min));
  }
  const std::vector<number> ones = co_await weir::when_all(std::move(asked));
  co_return std::reduce(ones.begin(), ones.end());
}

work asks_timing_out(weir::context& ctx, number size) {
  const auto server = ctx.spawn<hoarder>(size + 1);
  std::vector<weir::try_future<number>> asked;
  while (asked.size() < size) {
    asked.push_back(server.try_ask(size, scattered(asked.size())));
  }
  const auto outcomes = co_await weir::when_all(std::move(asked));
  co_return std::ranges::count_if(outcomes, [](const auto& each) { return !each.has_value(); });
}

template <class Wrap>
work wrapped_asks(weir::context& ctx, number size, Wrap wrap) {
  const auto server = ctx.spawn<echo>();
  number done = 0;
  while (done < size) {
    done += co_await wrap([&] { return server.ask(number{1}); });
  }
  co_return done;
}

work with_timeout(weir::context& ctx, number size) {
  return wrapped_asks(ctx, size, [](auto ask) { return weir::timeout(1s, ask()); });
}

work with_breaker(weir::context& ctx, number size) {
  return wrapped_asks(ctx, size,
                      [breaker = weir::circuit_breaker{}](auto ask) { return breaker.call(ask); });
}

work with_retry(weir::context& ctx, number size) {
  return wrapped_asks(ctx, size, [](auto ask) { return weir::retry({}, ask); });
}

work blocking_in_turn(weir::context& /*ctx*/, number size) {
  number done = 0;
  while (done < size) {
    done += co_await weir::blocking([] { return number{1}; });
  }
  co_return done;
}

work blocking_at_once(weir::context& /*ctx*/, number size) {
  std::vector<weir::future<number>> calls;
  while (calls.size() < size) {
    calls.push_back(weir::blocking([] { return number{1}; }));
  }
  const std::vector<number> ones = co_await weir::when_all(std::move(calls));
  co_return std::reduce(ones.begin(), ones.end());
}

work ask_from_thread(weir::context& ctx, number size) {
  co_return co_await weir::blocking([size, server = ctx.spawn<echo>()] {
    number done = 0;
    while (done < size) {
      done += server.ask(number{1}).get();
    }
    return done;
  });
}

} // namespace

features waits() {
  return {
      {"timers", 100'000, timers},
      {"timers-an-actor-each", 100'000, timers_apart},
      {"timers-replaced", 100'000, timers_replaced},
      {"asks-outstanding", 100'000, asks_outstanding},
      {"asks-timing-out", 100'000, asks_timing_out},
      {"ask-with-timeout", 100'000, with_timeout},
      {"ask-with-breaker", 100'000, with_breaker},
      {"ask-with-retry", 100'000, with_retry},
      {"ask-from-thread", 5'000, ask_from_thread},
      {"blocking", 5'000, blocking_in_turn},
      {"blocking-at-once", 30'000, blocking_at_once},
  };
}

} // namespace bench::sweep
