// A request's trace context follows it to an actor, whose work becomes a span.

#include "weir/actors.hpp"

#include <iostream>

struct till {
  using protocol = weir::protocol<int(int)>;
  int on(int price) { return takings += price; }

  int takings = 0;
};

weir::task<> serve(weir::context& ctx) {
  const auto front = ctx.spawn<till>({.name = "till"});
  const std::string header = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";

  // [trace]
  weir::export_spans(ctx, [](const weir::span& done) {
    std::cout << done.context.traceparent() << ' ' << done.actor << '\n';
  });
  co_await weir::with_trace(weir::trace_context::parse(header), [&] { return front.ask(12); });
  // [/trace]
}

int main() {
  return weir::run(serve);
}
