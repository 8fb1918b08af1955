#include "cast.hpp"

#include <unordered_set>

namespace cast {
namespace {

using box = std::unique_ptr<int>;

struct relay {
  using protocol = weir::protocol<int(echo), box(box)>;

  explicit relay(puppet_ref to) : next{std::move(to)} {}
  void on(echo question, weir::promise<int> reply) const {
    next.forward(question, std::move(reply));
  }
  static box on(box given) { return given; }

  puppet_ref next;
};

/// Answers each question only when the next one comes, and drops the promise of a zero.
struct laggard {
  using protocol = weir::protocol<int(int)>;

  void on(int value, weir::promise<int> reply) {
    if (value < 0) {
      throw std::runtime_error{"negative"};
    }
    if (value > 0) {
      std::exchange(last, std::move(reply)).set(value);
    }
  }

  weir::promise<int> last;
};

struct three_at_once : puppet {
  using puppet::puppet;
  static constexpr int concurrency = 3;
};

} // namespace

TEST_CASE("each sender's messages arrive in order, however senders interleave") {
  weir::test::explore(50, [](weir::test::world& world) {
    weir::test::probe<int> seen{world};
    for (const int sender : {0, 100, 200}) {
      world.spawn<puppet>().tell(errand{[sender, to = seen.ref()](context&) -> task<> {
        for (int each = sender; each < sender + 20; ++each) {
          to.tell(each);
          co_await weir::yield();
        }
      }});
    }
    std::array next{0, 100, 200};
    for (const int value : seen.collect()) {
      REQUIRE(value == next.at(static_cast<std::size_t>(value / 100))++);
    }
    REQUIRE(next == std::array{20, 120, 220});
  });
}

TEST_CASE_METHOD(stage, "a handler that awaits holds back the next message") {
  const auto actor = spawn();
  occupy(actor, 1s);
  actor.tell(note{"next"});
  CHECK(heard(999ms).empty());
  CHECK(heard(1ms) == "next");
}

TEST_CASE_METHOD(stage, "an actor that opts in overlaps as many handlers as its concurrency") {
  const auto actor = world.spawn<three_at_once>();
  for (int each = 0; each < 3; ++each) {
    actor.tell(echo{.delay = 1s});
  }
  actor.ask(echo{.delay = 1s}).get();
  CHECK(world.elapsed() == 2s);
}

TEST_CASE_METHOD(stage, "an ask to oneself fails at once, unless the actor is re-entrant") {
  const auto ask_self = [](const puppet_ref& self) {
    within(self, [&](context&) -> task<> { co_await self.ask(echo{}); });
  };
  CHECK(failure_of([&] { ask_self(spawn("me")); }).text
        == "me crashed handling cast::errand: me would wait for itself to take cast::echo: use "
           "tell, or give it a concurrency above 1");
  CHECK_NOTHROW(ask_self(world.spawn<three_at_once>()));
  CHECK(world.elapsed() == 0s);
}

TEST_CASE_METHOD(stage, "messages and replies may be move-only") {
  CHECK(*world.spawn<relay>(spawn()).ask(std::make_unique<int>(7)).get() == 7);
}

TEST_CASE_METHOD(stage, "a forwarded question is answered to the first asker") {
  const auto middle = world.spawn<relay>(spawn());
  auto answer = middle.ask(echo{7, 1s});
  world.settle();
  middle.stop();
  CHECK(wait_for(answer) == 7);
}

TEST_CASE_METHOD(stage, "a handler that takes a promise may answer later") {
  const auto actor = world.spawn<laggard>();
  auto first = actor.ask(1);
  world.settle();
  CHECK_FALSE(first.ready());
  actor.tell(2);
  CHECK(wait_for(first) == 2);
}

TEST_CASE_METHOD(stage, "a promise that is lost fails its ask at once, and says how") {
  const auto actor = world.spawn<laggard>();
  CHECK(failure_of(actor.ask(0))
        == failure{errc::broken_promise, "the promise was dropped without an answer"});
  CHECK(failure_of(actor.ask(-1))
        == failure{errc::crashed, "the holder of the promise threw before it answered"});
  CHECK(world.elapsed() == 0s);
}

TEST_CASE_METHOD(stage, "an ask ends at its deadline, and the late reply is a dead letter") {
  const auto slow = spawn("slow");
  std::string asker = "a thread";
  SECTION("from a thread") {
    CHECK(failure_of(slow.ask(echo{1, 1s}, 200ms))
          == failure{errc::timeout, "no reply to cast::echo within 200ms"});
  }
  SECTION("from an actor") {
    within(spawn(asker = "clerk"), [&](context&) -> task<> {
      const auto answer = co_await slow.try_ask(echo{1, 1s}, 200ms);
      CHECK(answer.error().code() == errc::timeout);
      CHECK_FALSE(answer.error().never_handled());
    });
  }
  CHECK(world.elapsed() == 200ms);
  world.advance(1s);
  CHECK(events()
        == lines{"dead letter: the reply to cast::echo came after " + asker + " stopped waiting"});
  CHECK(world.dead_letters() == 1);
}

TEST_CASE_METHOD(stage, "a timeout names the wait that ran out") {
  const auto slow = spawn();
  CHECK(failure_of(slow.ask(echo{1, 1h})).text == "no reply to cast::echo within 5s");
  CHECK(failure_of(slow.ask(echo{}).until(weir::time_point{world.elapsed() + 1500ms})).text
        == "no reply to cast::echo within 1.5s");
  CHECK(failure_of(slow.stopped().until(weir::time_point{1min}))
        == failure{errc::timeout, "no result came before the deadline"});
}

TEST_CASE_METHOD(stage, "a message to a stopped actor is a dead letter that was never handled") {
  const auto gone = spawn("gone");
  gone.stop();
  gone.stopped().get();
  gone.tell(note{});
  CHECK(events() == lines{"dead letter: gone did not take cast::note: it has stopped"});

  const auto answer = gone.try_ask(echo{}).get();
  CHECK(answer.error().never_handled());
  CHECK(answer.error().what() == std::string{"gone did not take cast::echo: it has stopped"});
  CHECK(world.dead_letters() == 2);
}

TEST_CASE_METHOD(stage, "a crash gives the asker the exception, and is an event") {
  const auto actor = spawn("till");
  const auto answer =
      actor.try_ask(errand{[](context&) { throw std::range_error{"no\nchange"}; }}).get();
  CHECK(answer.error().code() == errc::crashed);
  CHECK_FALSE(answer.error().never_handled());
  CHECK(answer.error().as<std::range_error>() != nullptr);
  CHECK(events() == lines{"till crashed handling cast::errand: no\\x0achange; stopped"});
  CHECK(actor.stopped().get().handling() == "cast::errand");
}

TEST_CASE_METHOD(stage, "waiting on a thread from inside an actor is an error, not a deadlock") {
  const auto other = spawn();
  within(spawn(), [&](context&) {
    CHECK(failure_of(other.ask(echo{})).code == errc::would_block);
    CHECK(failure_of([&] { world.run(weir::yield()); }).code == errc::would_block);
  });
}

TEST_CASE_METHOD(stage, "a ref converts to any subset of its protocol, and is the same actor") {
  const auto whole = spawn();
  const weir::ref<weir::protocol<int(echo), void(note)>> part = whole;
  const weir::receiver<note> notes = part;
  notes.tell(note{"hello"});
  CHECK(part.ask(echo{3}).get() == 3);
  CHECK(heard() == "hello");
  CHECK(notes == whole);
  CHECK(std::unordered_set<weir::any_ref>{whole, notes, spawn()}.size() == 2);
}

TEST_CASE("using an empty ref says so") {
  CHECK(failure_of([] { puppet_ref{}.tell(note{}); })
        == failure{errc::invalid_argument, "this ref is empty: it was never given an actor"});
}

TEST_CASE_METHOD(stage, "a topic tells each living subscriber once") {
  const weir::topic<note> news;
  const std::array readers{spawn(), spawn(), spawn()};
  for (const puppet_ref& reader : {readers[0], readers[0], readers[1], readers[2]}) {
    news.subscribe(reader);
  }
  CHECK(news.publish({"one"}) == 3);
  CHECK(heard() == "one one one");

  news.unsubscribe(readers[0]);
  readers[1].stop();
  world.settle();
  CHECK(news.publish({"two"}) == 1);
  CHECK(heard() == "two");
  CHECK(world.dead_letters() == 0);
}

} // namespace cast
