// Two nodes talk over loopback. They share a process here, and need not.

#include "weir/remote.hpp"

#include <stock.pb.h>

#include <iostream>

using stock::Delivery;
using stock::Level;

using shelf_protocol = weir::protocol<Level(Delivery)>;

struct shelf {
  using protocol = shelf_protocol;

  Level on(const Delivery& arrived) {
    level.set_count(level.count() + arrived.count());
    return level;
  }

  Level level;
};

Delivery delivery_of(int count) {
  Delivery made;
  made.set_count(count);
  return made;
}

weir::task<> trade(weir::context& ctx) {
  // [nodes]
  const weir::node depot{ctx};
  depot.expose("shelf", ctx.spawn<shelf>());
  depot.offer("deliveries", weir::range(1, 4) | weir::map(delivery_of));

  const weir::node shop{ctx};
  const weir::peer far = shop.peer(depot.address());
  const auto bolts = co_await far.find<shelf_protocol>("shelf");
  co_await (far.source<Delivery>("deliveries") | weir::send_to(bolts));
  std::cout << (co_await bolts.ask(delivery_of(10))).count() << '\n'; // 16
  // [/nodes]
}

int main() {
  return weir::run(trade);
}
