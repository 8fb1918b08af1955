// observed-node [PEER]: a small shop for the tool and the browser to look into. It prints its
// address and its dashboard's. Given a peer, it runs a stream through that node's flow.

#include "weir/observe.hpp"
#include "weir/remote.hpp"
#include "weir/streams.hpp"
#include "weir/supervision.hpp"

#include <shop.pb.h>

#include <iostream>
#include <thread>

namespace {

using namespace std::chrono_literals;
using namespace shop;

constexpr std::array stages{"", "parse", "price", "pack"};
std::atomic<std::ptrdiff_t> slow_stage = 0;
std::atomic<int> numbers_made = 0;

Level level(int count) {
  Level made;
  made.set_count(count);
  return made;
}

struct shelf {
  using protocol =
      weir::protocol<Level(Delivery), void(Crash), void(Slow), void(Hang), Level(Made)>;

  Level on(const Delivery& arrived) {
    weir::logs::info("delivered: " + arrived.note());
    return level(count += arrived.count());
  }
  static void on(const Crash& order) { throw std::runtime_error{order.text()}; }
  static void on(const Slow& order) {
    slow_stage = std::ranges::find(stages, order.stage()) - stages.begin();
  }
  static void on(const Hang& order) {
    std::this_thread::sleep_for(std::chrono::seconds{order.length().seconds()});
  }
  static Level on(const Made& /*question*/) { return level(numbers_made); }

  int count = 0;
};

auto stage(std::ptrdiff_t number) {
  return weir::map([number](Level each) {
           std::this_thread::sleep_for(slow_stage == number ? 20ms : 0ms);
           return each;
         })
         | weir::named(std::string{"orders/"} + stages.at(static_cast<std::size_t>(number)));
}

weir::task<> serve(weir::context& ctx, std::string peer) {
  const weir::node node{ctx, weir::load_node_options()};
  const weir::observer observer{
      ctx, node,
      weir::load_observe_options({}, {.dashboard = true, .interval = 200ms, .stuck_after = 400ms})};
  const weir::supervisor tree{ctx, weir::one_for_one, {.name = "shop", .restarts = 100}};
  node.expose("shelf", tree.child<shelf>("shelf"));
  node.expose("odd", tree.subtree({.name = "back"}).child<shelf>("<script>alert(1)</script>"));
  co_await tree.start();

  const weir::source<Level> numbers = weir::range(1, INT_MAX) | weir::map([](int each) {
                                        ++numbers_made;
                                        return level(each);
                                      });
  node.offer("numbers", numbers);
  node.offer("first", [numbers](const weir::stream_request<Level>& asked) {
    return numbers | weir::take(static_cast<std::size_t>(asked.argument.count()));
  });
  node.offer("failing", numbers | weir::peek([](const Level& each) {
                          if (each.count() == 3) {
                            throw std::runtime_error{"the third\nis bad"};
                          }
                        }));
  node.offer<Level>("pack", stage(3));
  std::cout << node.address() << ' ' << observer.dashboard_url() << '\n' << std::flush;

  const weir::flow<Level, Level> pack = peer.empty() ? weir::flow<Level, Level>{stage(3)}
                                                     : node.peer(peer).flow<Level, Level>("pack");
  co_await (weir::ticks(2ms) | weir::map([](auto) { return level(1); }) | weir::named("orders/take")
            | stage(1) | stage(2) | weir::hop() | pack | weir::ignore());
}

} // namespace

int main(int argc, char** argv) {
  return weir::run({.workers = 4},
                   [&](weir::context& ctx) { return serve(ctx, argc > 1 ? argv[1] : ""); });
}
