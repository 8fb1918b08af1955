#include "weir/actors.hpp"

#include <iostream>

using namespace std::chrono_literals;

// [door]
struct press {
  char key;
};
struct enter {
  std::string who;
};

class door {
public:
  using protocol = weir::protocol<void(press), std::string(enter)>;

  struct locked {
    std::string typed;
  };
  struct open {};
  weir::state_machine<locked, open> state;

  explicit door(weir::context& ctx) : ctx_{ctx} {}

  void on(locked& now, press m) {
    now.typed += m.key;
    if (now.typed.ends_with("42")) {
      state.become(open{});
      ctx_.after(10s, [this] { state.become(locked{}); });
    }
  }

  // `locked` has no handler for this, so a visitor waits until the door is open.
  static std::string on(open& /*now*/, const enter& m) { return m.who + " is in"; }

  // A handler with no state serves every state that has none of its own.
  static void on(press /*m*/) {}

private:
  weir::context& ctx_;
};
// [/door]

int main() {
  return weir::run([](weir::context& ctx) -> weir::task<> {
    const auto front = ctx.spawn<door>();
    auto visit = front.ask(enter{"Ada"});
    for (const char key : {'7', '4', '2'}) {
      std::cout << "pressing " << key << '\n';
      front.tell(press{key});
    }
    std::cout << co_await std::move(visit) << '\n';
  });
}
