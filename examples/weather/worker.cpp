#include "rows.hpp"
#include "weather.hpp"

#include "weir/observe.hpp"
#include "weir/remote.hpp"
#include "weir/supervision.hpp"

#include <fmt/core.h>

namespace weather {
namespace {

class summariser {
public:
  using protocol = weir::protocol<Summary(Block)>;

  explicit summariser(bool chaos) : chaos_{chaos} {}

  Summary on(const Block& block) {
    if (chaos_ && disaster_strikes(block.rows().size())) {
      throw std::runtime_error{"chaos"};
    }
    return summarise(block, stations_);
  }

private:
  bool chaos_;
  station_table stations_;
};

} // namespace

weir::task<> work(weir::context& ctx, job wanted) {
  const weir::supervisor tree{ctx, weir::one_for_one, {.name = "worker", .restarts = 1000}};
  const auto actor = tree.child<summariser>("summariser", wanted.chaos);
  co_await tree.start();

  const weir::node node{ctx, wanted.network};
  const weir::observer observer{ctx, node, wanted.observe};
  node.offer<Block>("summarise", weir::ask(actor, 2, weir::forever));
  announce(observer);
  if (!weir::notify_ready(node.address())) {
    fmt::print(stderr, "serving on {}\n", node.address());
  }
  co_await weir::sleep(weir::forever);
}

} // namespace weather
