#include "weir/actors/caf.hpp"

#include <caf/actor_system_config.hpp>
#include <caf/event_based_actor.hpp>
#include <caf/scoped_actor.hpp>

#include <iostream>

using namespace std::chrono_literals;

// [actors]
using arithmetic = weir::protocol<int(int)>;

caf::behavior times(int factor) {
  return {[factor](int value) { return factor * value; }};
}

class plus_one {
public:
  using protocol = arithmetic;

  plus_one(weir::context& ctx, caf::actor native)
      : first_{weir::from_caf<arithmetic>(ctx, std::move(native))} {}

  weir::task<int> on(int value) { co_return co_await first_.ask(value) + 1; }

private:
  weir::ref<arithmetic> first_;
};
// [/actors]

int main() {
  // [main]
  caf::actor_system_config config;
  caf::actor_system host{config};
  weir::system actors = weir::inside(host);

  const caf::actor handle = weir::to_caf(actors.spawn<plus_one>(host.spawn(times, 6)));
  const caf::scoped_actor self{host};
  self->request(handle, 5s, 6)
      .receive([](int reply) { std::cout << "6 * 6 + 1 = " << reply << '\n'; },
               [&](const caf::error& why) { std::cout << host.render(why) << '\n'; });
  // [/main]
}
