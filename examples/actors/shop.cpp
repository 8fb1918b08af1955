#include "weir/actors.hpp"

#include <iostream>
#include <map>

using namespace std::chrono_literals;

// [warehouse]
struct add {
  std::string sku;
  int count;
};
struct count {
  std::string sku;
};
using stock = weir::protocol<void(add), int(count)>; // Each entry is reply(message).

class warehouse {
public:
  using protocol = stock;

  void on(const add& m) { shelf_[m.sku] += m.count; }
  int on(const count& m) { return shelf_[m.sku]; }

private:
  std::map<std::string, int> shelf_;
};
// [/warehouse]

// [clerk]
struct order {
  std::string sku;
  int count;
};

class clerk {
public:
  using protocol = weir::protocol<bool(order)>;

  explicit clerk(weir::ref<stock> shelves) : shelves_{std::move(shelves)} {}

  // While this awaits, the next order waits, so nothing is sold twice. A stop does not wait.
  weir::task<bool> on(order m) {
    if (co_await shelves_.ask(count{m.sku}, 4s) < m.count) {
      co_return false;
    }
    shelves_.tell(add{m.sku, -m.count});
    co_return true;
  }

private:
  weir::ref<stock> shelves_;
};
// [/clerk]

// [main]
int main() {
  return weir::run([](weir::context& ctx) -> weir::task<> {
    const auto shelves = ctx.spawn<warehouse>({.name = "stock"});
    const auto desk = ctx.spawn<clerk>(shelves);
    shelves.tell(add{"bolt", 5});
    for (const int wanted : {4, 2}) {
      const bool sold = co_await desk.ask(order{"bolt", wanted});
      std::cout << wanted << " bolts: " << (sold ? "sold" : "out of stock") << '\n';
    }
  });
}
// [/main]
