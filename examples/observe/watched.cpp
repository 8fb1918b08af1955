// A node that can be looked into. Try it with WEIR_OBSERVE_LOG_FORMAT=json.

#include "weir/observe.hpp"
#include "weir/streams.hpp"

#include <prometheus/counter.h>
#include <prometheus/registry.h>

int price_of(int order) {
  return order;
}

weir::task<> shop(weir::context& ctx) {
  // [observer]
  const weir::node node{ctx, weir::load_node_options()};
  const weir::observer observer{ctx, node, weir::load_observe_options()};
  // [/observer]

  // [metric]
  auto& sales = prometheus::BuildCounter()
                    .Name("shop_sales_total")
                    .Help("The value of what has been sold.")
                    .Register(observer.metrics())
                    .Add({{"till", "front"}});
  // [/metric]

  // [named]
  co_await (weir::range(1, 11) | weir::named("orders/read")     //
            | weir::map(price_of) | weir::named("orders/price") //
            | weir::hop()                                       //
            | weir::for_each([&](int price) { sales.Increment(price); }));
  // [/named]

  weir::logs::info(std::to_string(static_cast<int>(sales.Value())) + " sold");
}

int main() {
  return weir::run(shop);
}
