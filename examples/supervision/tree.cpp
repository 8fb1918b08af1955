// A supervised actor crashes, and answers again behind the same ref.

#include "weir/supervision.hpp"

#include <iostream>

using namespace std::chrono_literals;

struct deposit {
  int amount;
};

struct till {
  using protocol = weir::protocol<int(deposit)>;

  int on(deposit money) {
    if (money.amount < 0) {
      throw std::invalid_argument{"a negative deposit"};
    }
    if (money.amount > 1000) {
      throw std::overflow_error{"the drawer has jammed"};
    }
    return total += money.amount;
  }

  int total = 0;
};

weir::task<> shop(weir::context& ctx) {
  // [tree]
  weir::supervisor tree{ctx, weir::one_for_one, {.name = "shop", .restarts = 3, .within = 10s}};
  auto desk = tree.child<till>({
      .name = "till",
      .backoff = {50ms, 5s},
      .on_error = {weir::on<std::invalid_argument>(weir::directive::resume)},
  });
  co_await tree.start();

  desk.tell(deposit{10});
  desk.tell(deposit{-1});                             // Throws, and resumes.
  std::cout << co_await desk.ask(deposit{5}) << '\n'; // 15
  desk.tell(deposit{5000});                           // Throws, and restarts.
  std::cout << co_await desk.ask(deposit{5}) << '\n'; // 5
  // [/tree]
}

int main() {
  return weir::run(shop);
}
