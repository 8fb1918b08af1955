// An elastic pool, called through a circuit breaker, with retries.

#include "weir/supervision.hpp"

#include <iostream>

using namespace std::chrono_literals;

struct lookup {
  std::string sku;
};

struct pricer {
  using protocol = weir::protocol<int(lookup)>;

  [[nodiscard]] int on(const lookup& item) const { return prices.at(item.sku); }

  std::map<std::string, int> prices{{"bolt", 12}, {"nut", 7}};
};

weir::task<> quote(weir::context& ctx) {
  // [pool]
  auto pricers = ctx.spawn<weir::pool<pricer, weir::least_loaded>>(
      weir::pool_options{.size = 2, .max_size = 8});
  // [/pool]

  // [breaker]
  weir::circuit_breaker breaker{{.failures = 3, .call_timeout = 4s}};
  int price = co_await weir::retry({.attempts = 6, .when = &weir::error::never_handled}, [&] {
    return breaker.call([&] { return pricers.ask(lookup{"bolt"}); });
  });
  // [/breaker]
  std::cout << price << '\n';
}

int main() {
  return weir::run(quote);
}
