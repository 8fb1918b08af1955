#include "cast.hpp"

namespace cast {
namespace {

struct dial {
  std::string number;
};
struct hang_up {
  weir::duration farewell{};
};
struct is_busy {};

class phone {
public:
  using protocol = weir::protocol<void(dial), std::string(note), void(hang_up), bool(is_busy)>;

  struct idle {};
  struct talking {
    std::string to;
  };
  weir::state_machine<idle, talking> state;

  explicit phone(journal& log) : log_{log} {}

  void on(idle& /*state*/, dial call) { state.become(talking{std::move(call.number)}); }
  static std::string on(talking& call, const note& said) { return call.to + ":" + said.word; }

  task<> on(talking& call, hang_up order) {
    state.become(idle{});
    const on_exit bill{[&] { log_.add("billed:" + call.to); }};
    co_await weir::sleep(order.farewell);
  }

  bool on(is_busy /*question*/) const { return state.is<talking>(); }

private:
  journal& log_;
};

} // namespace

TEST_CASE_METHOD(stage, "a message with no handler in this state waits for one that has") {
  const auto line = world.spawn<phone>(log);
  auto early = line.ask(note{"hello"});
  CHECK_FALSE(line.ask(is_busy{}).get());
  CHECK_FALSE(early.ready());

  line.tell(dial{"1"});
  line.tell(dial{"2"});
  CHECK(wait_for(early) == "1:hello");
  CHECK(line.ask(is_busy{}).get());
  line.tell(hang_up{});
  CHECK(line.ask(note{"again"}).get() == "2:again");
}

TEST_CASE_METHOD(stage, "a handler's state outlives the handler, though it has moved on") {
  const std::string number(40, '5');
  const auto line = world.spawn<phone>(log);
  line.tell(dial{number});
  line.tell(hang_up{1s});
  world.settle();
  SECTION("when it returns") {
    world.advance(1s);
  }
  SECTION("when a stop interrupts it") {
    line.stop();
  }
  CHECK(heard() == "billed:" + number);
}

TEST_CASE_METHOD(stage, "a message still postponed at the end is a dead letter") {
  const auto line = world.spawn<phone>(log);
  auto postponed = line.ask(note{});
  line.drain();
  CHECK(failure_of(postponed).code == errc::stopped);
  CHECK(world.dead_letters() == 1);
}

} // namespace cast
