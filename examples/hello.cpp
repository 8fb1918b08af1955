#include "weir/streams.hpp"
#include "weir/supervision.hpp"

#include <iostream>

struct squarer { // An actor is a plain class.
  using protocol = weir::protocol<int(int)>;
  int on(int number) { return number * number; }
};

int main() {
  return weir::run([](weir::context& ctx) -> weir::task<> {
    weir::supervisor tree{ctx};
    auto squares = tree.child<squarer>("squares"); // Restarted if it throws.
    co_await tree.start();
    int sum = co_await (weir::range(1, 11) | weir::ask(squares) | weir::fold(0, std::plus{}));
    std::cout << sum << '\n';
  });
}
