#include "weir/testkit.hpp"

#include <iostream>

using namespace std::chrono_literals;

// Stands for the assertion of a test framework.
void require(bool holds) {
  if (!holds) {
    throw std::logic_error{"a requirement failed"};
  }
}

// [reminder]
class reminder {
public:
  using protocol = weir::protocol<void(std::string)>;

  reminder(weir::context& ctx, weir::receiver<std::string> owner)
      : ctx_{ctx}, owner_{std::move(owner)} {}

  void on(std::string text) {
    ctx_.after(24h, [this, text = std::move(text)] { owner_.tell(text); });
  }

private:
  weir::context& ctx_;
  weir::receiver<std::string> owner_;
};

void a_reminder_comes_a_day_later() {
  weir::test::world world;
  weir::test::probe<std::string> owner{world};
  world.spawn<reminder>(owner.ref()).tell(std::string{"rent"});

  require(owner.collect(23h).empty());
  require(owner.next(2h) == "rent");
  require(world.elapsed() == 24h);
}
// [/reminder]

// [explore]
void a_crash_spares_the_other_reminders() {
  weir::test::explore(100, [](weir::test::world& world) {
    weir::test::probe<std::string> owner{world};
    const auto doomed = world.spawn<reminder>(owner.ref());
    doomed.tell(std::string{"rent"});
    world.spawn<reminder>(owner.ref()).tell(std::string{"tax"});
    world.advance(1h);

    weir::test::inject_crash(doomed);
    require(owner.collect(48h) == std::vector<std::string>{"tax"});
  });
}
// [/explore]

int main() {
  a_reminder_comes_a_day_later();
  a_crash_spares_the_other_reminders();
  std::cout << "passed\n";
}
