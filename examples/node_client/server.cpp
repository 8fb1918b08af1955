// The node that client.js talks to. It has nothing special for other languages.

#include <weir/actors.hpp>
#include <weir/remote.hpp>

#include <demo.pb.h>

#include <iostream>

struct greeter {
  using protocol = weir::protocol<demo::Greeting(demo::Greet)>;

  static demo::Greeting on(const demo::Greet& request) {
    demo::Greeting greeting;
    greeting.set_text("Hello, " + request.name() + "!");
    return greeting;
  }
};

int main(int argc, char** argv) {
  return weir::run([&](weir::context& ctx) -> weir::task<> {
    const weir::node node{ctx, {.listen = argc > 1 ? argv[1] : "127.0.0.1:7400"}};
    node.expose("greeter", ctx.spawn<greeter>());
    node.offer("ticks", weir::range(1, 11) | weir::map([](int number) {
                          demo::Tick tick;
                          tick.set_number(number);
                          return tick;
                        }));
    std::cout << node.address() << '\n' << std::flush;
    co_await weir::sleep(weir::forever);
  });
}
