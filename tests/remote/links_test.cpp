#include "trial.hpp"

#include "weir/supervision.hpp"

#include <random>

using namespace cast;

namespace {

using remote_clerk = weir::remote_actor<clerk::protocol>;

/// A clerk that counts itself in `token` while it lives.
struct counted_clerk : clerk {
  counted_clerk(weir::context& ctx, Number first, weir::node home, std::shared_ptr<int> given)
      : clerk{ctx, std::move(home)}, token{std::move(given)} {
    ++*token;
    on(first);
  }
  counted_clerk(const counted_clerk&) = delete;
  ~counted_clerk() { --*token; }

  std::shared_ptr<int> token;
};

clerk_ref supervise_far_clerk(trial& t, const std::shared_ptr<int>& living) {
  t.there.node.offer_actor<counted_clerk, Number>("counted", t.there.node, living);
  weir::supervisor tree{t.here.ctx, weir::one_for_one};
  clerk_ref child = tree.child<remote_clerk>({.name = "far"}, t.far, "counted", number(7));
  t.world.run(tree.start());
  return child;
}

} // namespace

TEST_CASE("nodes start in any order") {
  on_two_nodes([](trial& t) {
    t.net.crash(t.there);
    values got;
    auto stream = start(t.here.ctx, gather(count_on(t.far, 5), got));
    t.world.root().spawn<remote_clerk>(t.far, "clerk").tell(number(1));
    t.world.advance(8s);
    t.start_there();
    REQUIRE(recalled(t.find()).empty());
    result_of(stream);
    REQUIRE(got == up_to(5));
    REQUIRE(t.world.dead_letters() == 0);
  });
}

TEST_CASE("a node that never comes, or is frozen, is unreachable in the end") {
  on_two_nodes([](trial& t) {
    REQUIRE(CODE_OF(t.all_of(count_on(t.here.node.peer("nowhere:1"), 1))) == errc::unreachable);
    t.net.partition(t.here, t.there);
    REQUIRE(CODE_OF(t.find()) == errc::unreachable);
  });
}

TEST_CASE("two nodes that dial each other at once keep every message in order") {
  on_two_nodes(
      [](trial& t) {
        const clerk_ref near = hire(t.here.ctx, t.here.node);
        const auto back = t.there.node.unpack<clerk::protocol>(t.here.node.pack(near));
        const auto forth = t.here.node.unpack<clerk::protocol>(t.there.node.pack(t.desk));
        for (const std::int64_t each : up_to(30)) {
          back.tell(number(each));
          forth.tell(number(each));
          t.world.advance(200us);
        }
        REQUIRE(recalled(back) == up_to(30));
        REQUIRE(recalled(forth) == up_to(30));

        // Goodbye must not be overtaken by the end of the second call.
        auto end = forth.stopped();
        back.tell(number(30));
        t.there.node.stop().get();
        REQUIRE(result_of(end).cause().code() == errc::stopped);
        REQUIRE(recalled(near) == up_to(31));
      },
      {}, 30);
}

TEST_CASE("a stopping node sends what is waiting before it says goodbye") {
  on_two_nodes([](trial& t) {
    const clerk_ref actor = t.find();
    tell_up_to(actor, flood);
    t.here.node.stop().get();
    t.world.advance(1s);
    REQUIRE(recalled(t.desk) == up_to(flood));
    REQUIRE(CODE_OF(actor.ask(Recall{}).get()) == errc::stopped);
  });
}

TEST_CASE("a peer that is cut off is lost within five seconds, and its refs work again later") {
  on_two_nodes([](trial& t) {
    const clerk_ref actor = t.find();
    auto end = actor.stopped();
    auto unknown = actor.ask(job(1s), 1h);
    t.world.advance(100ms);
    t.net.partition(t.here, t.there);
    t.world.advance(5s);
    REQUIRE(end.ready());
    REQUIRE(CODE_OF(result_of(unknown)) == errc::connection_lost);
    REQUIRE(CODE_OF(actor.ask(number(1), 1h).get()) == errc::unreachable);
    t.net.heal();
    REQUIRE(recalled(actor).empty());
  });
}

TEST_CASE("a ref never reaches the successor of its node, however soon that starts") {
  on_two_nodes([](trial& t) {
    const clerk_ref old = t.find();
    auto end = old.stopped();
    t.world.advance(100ms);
    t.net.crash(t.there);
    t.start_there();
    REQUIRE(result_of(end).failed());
    REQUIRE(CODE_OF(old.ask(number(1)).get()) == errc::stopped);
    REQUIRE(recalled(t.find()).empty());
  });
}

TEST_CASE("a node that is killed as its links come and go leaves no watcher waiting") {
  on_two_nodes(
      [](trial& t) {
        const clerk_ref actor = t.find();
        auto first = actor.stopped();
        t.world.advance(100ms);
        t.net.break_link(t.here, t.there);
        auto second = actor.stopped();
        t.net.crash(t.here);
        REQUIRE(result_of(first).failed());
        REQUIRE(result_of(second).failed());
      },
      {}, 20);
}

TEST_CASE("messages that wait for room when their node stops are dead letters") {
  on_two_nodes([](trial& t) {
    t.desk.tell(job(1h));
    tell_up_to(t.find(), 2000);
    t.world.advance(1s);
    t.there.node.stop().get();
    REQUIRE(t.world.dead_letters() >= 2000 - 1024 - 1);
    t.desk.kill();
  });
}

TEST_CASE("under breaks and partitions, streams are exact and messages at most once, in order") {
  on_two_nodes(
      [](trial& t) {
        std::minstd_rand dice{static_cast<unsigned>(t.world.seed())};
        const clerk_ref near = hire(t.here.ctx, t.here.node);
        const auto back = t.there.node.unpack<clerk::protocol>(t.here.node.pack(near));
        const clerk_ref forth = t.find();
        values sourced;
        values flowed;
        auto source = start(t.here.ctx, gather(count_on(t.far, 400), sourced, 300us));
        auto flow = start(t.here.ctx, gather(scale_on(t.far, counting(0, 400), 1), flowed, 300us));
        for (const std::int64_t each : up_to(150)) {
          back.tell(number(each));
          forth.tell(number(each));
          t.world.advance(1us * (dice() % 4000));
          if (const auto fate = dice() % 30; fate < 2) {
            t.net.break_link(t.here, t.there);
          } else if (fate == 2) {
            t.net.partition(t.here, t.there);
            t.world.advance(1ms * (dice() % 200));
            t.net.heal();
          }
        }
        result_of(source);
        result_of(flow);
        REQUIRE(sourced == up_to(400));
        REQUIRE(flowed == up_to(400));
        t.world.advance(5s);
        for (const clerk_ref& actor : {back, forth}) {
          actor.tell(number(150));
          const values seen = recalled(actor);
          REQUIRE(std::ranges::adjacent_find(seen, std::greater_equal{}) == seen.end());
          REQUIRE(seen.back() == 150);
        }
      },
      {}, 40);
}

TEST_CASE("a slow actor and a slow stream stall no other") {
  on_two_nodes([](trial& t) {
    t.there.node.expose("idle", hire(t.there.ctx, t.there.node));
    const clerk_ref slow = t.find();
    slow.tell(job(100s));
    tell_up_to(slow, flood);
    values trickle;
    const auto stalled = start(t.here.ctx, gather(count_on(t.far, flood), trickle, 1h));
    REQUIRE_NOTHROW(t.find("idle").ask(Recall{}, 100ms).get());
    REQUIRE(t.all_of(count_on(t.far, 1000)) == up_to(1000));
    REQUIRE(trickle.size() == 1);
    t.net.crash(t.here);
    t.net.crash(t.there);
  });
}

TEST_CASE("the end of a handler's flood is sent with nothing behind it to push it") {
  on_two_nodes([](trial& t) {
    const clerk_ref actor = t.find();
    static_cast<void>(recalled(actor)); // The link is up.
    start(t.here.ctx, [](clerk_ref to) -> weir::task<> { co_return tell_up_to(to, 1000); }(actor))
        .get();
    t.world.advance(1s);
    REQUIRE(recalled(t.desk) == up_to(1000));
  });
}

TEST_CASE("an actor that has been busy is granted more, but still within a bound") {
  on_two_nodes(
      [](trial& t) {
        const clerk_ref actor = t.find();
        const auto taken_while_stalled = [&] {
          actor.tell(job(1min));
          std::int64_t taken = 0;
          for (int round = 0; round < 3; ++round, t.world.advance(1s)) {
            while (actor.try_tell(number(0))) {
              ++taken;
            }
          }
          t.world.advance(2min);
          return taken;
        };
        REQUIRE(taken_while_stalled() < flood);
        tell_up_to(actor, 100);
        t.world.advance(1s);
        const std::int64_t wide = taken_while_stalled();
        REQUIRE(wide > 2 * flood);
        REQUIRE(wide <= 32'768 + 1024);
      },
      {}, 1);
}

TEST_CASE("a message or a reply over the size limit fails alone") {
  on_two_nodes(
      [](trial& t) {
        const clerk_ref actor = t.find();
        REQUIRE(CODE_OF(actor.ask(number(1, 2000)).get()) == errc::limit_exceeded);
        REQUIRE(CODE_OF(actor.send(number(2, 2000)).get()) == errc::limit_exceeded);
        REQUIRE(CODE_OF(actor.ask(job(0ms, false, 2000)).get()) == errc::limit_exceeded);
        t.there.node.offer("large", counting(0, 1, 2000));
        REQUIRE(CODE_OF(t.all_of(from(t.far, "large"))) == errc::limit_exceeded);
        REQUIRE(recalled(actor).empty());
      },
      {.max_message_bytes = 1000});
}

TEST_CASE("what waits for a frozen peer is bounded") {
  on_two_nodes(
      [](trial& t) {
        const clerk_ref actor = t.find();
        t.net.partition(t.here, t.there);
        for (const std::int64_t each : up_to(100)) {
          actor.tell(number(each, 10'000));
        }
        REQUIRE(t.world.dead_letters() == 90);
        REQUIRE(CODE_OF(actor.ask(Recall{}).get()) == errc::mailbox_full);
      },
      {.max_buffered_bytes = 100'000});
}

TEST_CASE("a supervisor restarts an actor on another node") {
  on_two_nodes([](trial& t) {
    const auto living = std::make_shared<int>();
    const clerk_ref child = supervise_far_clerk(t, living);
    child.tell(number(8));
    REQUIRE(recalled(child) == values{7, 8});
    REQUIRE(CODE_OF(child.ask(job(0ms, true)).get()) == errc::crashed);
    t.world.advance(100ms);
    REQUIRE(recalled(child) == values{7});
    REQUIRE(*living == 1);
    t.here.process.drain();
    t.here.process.stopped().get();
    REQUIRE(*living == 0);
  });
}

TEST_CASE("a supervised actor is started again on the successor of its node") {
  on_two_nodes([](trial& t) {
    const auto living = std::make_shared<int>();
    const clerk_ref child = supervise_far_clerk(t, living);
    t.net.crash(t.there);
    t.world.advance(100ms);
    const auto next = t.start_there();
    next.node.offer_actor<counted_clerk, Number>("counted", next.node, living);
    t.world.advance(1s);
    REQUIRE(*living == 1);
    REQUIRE(recalled(child) == values{7});
  });
}

TEST_CASE("a supervised actor stops when its supervisor's node is lost") {
  const bool killed = GENERATE(true, false);
  on_two_nodes([&](trial& t) {
    const auto living = std::make_shared<int>();
    supervise_far_clerk(t, living);
    REQUIRE(*living == 1);
    killed ? t.net.crash(t.here) : t.net.partition(t.here, t.there);
    t.world.advance(killed ? 100ms : 5000ms);
    REQUIRE(*living == 0);
    t.net.heal();
    t.world.advance(5s);
    REQUIRE(*living == (killed ? 0 : 1));
  });
}

TEST_CASE("a remote actor ends at once when its node is killed") {
  on_two_nodes([](trial& t) {
    const clerk_ref stand_in = t.here.ctx.spawn<remote_clerk>(t.far, "clerk");
    REQUIRE(recalled(stand_in).empty());
    auto end = stand_in.stopped();
    t.net.crash(t.there);
    t.world.advance(100ms);
    REQUIRE(end.ready());
    REQUIRE(result_of(end).cause().code() == errc::connection_lost);
  });
}

TEST_CASE("a remote actor fails to start with the wrong factory or argument") {
  on_two_nodes([](trial& t) {
    const auto fate = [&](const char* factory) {
      return t.here.ctx.spawn<remote_clerk>(t.far, factory, number(1)).stopped().get();
    };
    REQUIRE(fate("nothing").cause().code() == errc::not_found);
    REQUIRE(fate("clerk").cause().code() == errc::wrong_type);
  });
}
