#include "weir/actors.hpp"

#include <iostream>

using namespace std::chrono_literals;

// [heart]
struct beat {
  int number;
};

class heart {
public:
  using protocol = weir::protocol<>;

  heart(weir::context& ctx, weir::topic<beat> beats) {
    ctx.every(10ms, [this, &ctx, beats = std::move(beats)] {
      beats.publish(beat{++count_});
      if (count_ == 3) {
        ctx.stop();
      }
    });
  }

private:
  int count_ = 0;
};

class nurse {
public:
  using protocol = weir::protocol<void(beat)>;

  nurse(weir::context& ctx, const weir::topic<beat>& beats) {
    beats.subscribe(ctx.self(this));
    ctx.watch(ctx.spawn<heart>(beats), [&ctx](const weir::exit_reason& why) {
      std::cout << "the heart " << why.cause().what() << '\n';
      ctx.stop();
    });
  }

  static void on(beat heard) { std::cout << "beat " << heard.number << '\n'; }
};
// [/heart]

int main() {
  return weir::run([](weir::context& ctx) -> weir::task<> {
    co_await ctx.spawn<nurse>(weir::topic<beat>{}).stopped();
  });
}
