#include "cast.hpp"

#include <stdexcept>

namespace cast {
namespace {

/// A puppet that writes each step of its life in the journal, after its name.
class diarist : public puppet {
public:
  struct plan {
    weir::duration to_start{};
    weir::duration to_stop{};
    std::function<void(context&)> construct{};
  };

  diarist(context& ctx, journal& log, plan given)
      : puppet{ctx, &log}, log_{log}, name_{ctx.self().path()}, plan_{std::move(given)} {
    if (plan_.construct) {
      plan_.construct(ctx);
    }
  }
  diarist(const diarist&) = delete;
  ~diarist() { log_.add("~" + name_); }

  task<> on_start() {
    if (plan_.to_start > 0s) {
      co_await weir::sleep(plan_.to_start);
      log_.add("start:" + name_);
    }
  }

  task<> on_stop() {
    co_await weir::sleep(plan_.to_stop);
    log_.add("stop:" + name_);
  }

private:
  journal& log_;
  std::string name_;
  plan plan_;
};

struct false_starter {
  using protocol = weir::protocol<>;

  static void on_start() { throw std::runtime_error{"no disk"}; }
};

struct family : stage {
  puppet_ref born(context& parent, std::string name, diarist::plan plan = {}) {
    return parent.spawn<diarist>({.name = std::move(name)}, log, std::move(plan));
  }

  puppet_ref born(std::string name, diarist::plan plan = {}) {
    puppet_ref made = born(world.root(), std::move(name), std::move(plan));
    world.settle();
    return made;
  }

  puppet_ref parent_of_one(std::string name) {
    return born(std::move(name), {.construct = [this](context& ctx) { born(ctx, "kid"); }});
  }

  puppet_ref find(std::string_view path) { return world.root().find<puppet::protocol>(path); }
};

void crash(context& /*ctx*/) {
  throw std::runtime_error{"boom"};
}

} // namespace

TEST_CASE_METHOD(family, "messages wait for on_start") {
  born("a", {.to_start = 1s}).tell(note{"first"});
  CHECK(heard(1s) == "start:a first");
}

TEST_CASE_METHOD(family, "an actor whose on_start throws stops with that reason") {
  CHECK(world.spawn<false_starter>().stopped().get().cause().what() == std::string{"no disk"});
}

TEST_CASE_METHOD(family, "on_stop runs while the children live, and the destructor after they go") {
  parent_of_one("a").stop();
  CHECK(heard() == "stop:a stop:a/kid ~a/kid ~a");
}

TEST_CASE_METHOD(family, "a crash skips the actor's own on_stop, and stops its children in order") {
  parent_of_one("a").tell(errand{crash});
  CHECK(heard() == "stop:a/kid ~a/kid ~a");
}

TEST_CASE_METHOD(family, "a kill skips on_stop all the way down") {
  const auto actor = parent_of_one("a");
  actor.kill();
  CHECK(heard() == "~a/kid ~a");
  CHECK(actor.stopped().get().cause().what() == std::string{"killed"});
}

TEST_CASE_METHOD(family, "a kill interrupts on_stop, and a second stop does not") {
  const auto actor = born("a", {.to_stop = 1h});
  actor.stop();
  world.settle();
  actor.stop();
  CHECK(heard(1min).empty());
  actor.kill();
  CHECK(heard() == "~a");
}

TEST_CASE_METHOD(family, "a child's crash leaves its parent running") {
  const auto parent = parent_of_one("a");
  find("a/kid").tell(errand{crash});
  CHECK(heard() == "~a/kid");
  CHECK(parent.ask(echo{1}).get() == 1);
}

TEST_CASE_METHOD(family, "an actor that awaits a reply stops now, and its asker hears") {
  const auto slow = spawn();
  const auto actor = spawn("clerk");
  auto answer = actor.ask(errand{[&](context&) -> task<> {
    const on_exit cleanup{[&] { log.add("unwound"); }};
    co_await slow.ask(echo{.delay = 1s});
    log.add("resumed");
  }});
  world.settle();
  actor.stop();
  CHECK(failure_of(answer)
        == failure{errc::interrupted, "clerk stopped while handling cast::errand"});
  CHECK(world.elapsed() == 0s);
  CHECK(heard(2s) == "unwound");
}

TEST_CASE_METHOD(family, "on a final stop the backlog is dead letters, and its asks fail at once") {
  const auto actor = spawn();
  actor.tell(errand{[](context& ctx) -> task<> {
    co_await weir::sleep(1s);
    crash(ctx);
  }});
  actor.tell(note{"unread"});
  CHECK(failure_of(actor.ask(echo{})).code == errc::stopped);
  CHECK(world.elapsed() == 1s);
  CHECK(heard().empty());
  CHECK(world.dead_letters() == 2);
}

TEST_CASE_METHOD(family, "a drain finishes the backlog, and takes nothing later") {
  const auto policy = GENERATE(weir::overflow::keep, weir::overflow::reject);
  const auto actor = spawn("", {.when_full = policy});
  occupy(actor, 1s);
  actor.tell(note{"before"});
  actor.drain();
  world.settle();
  actor.tell(note{"after"});
  CHECK(actor.stopped().get().normal());
  CHECK(heard() == "before");
  CHECK(world.dead_letters() == 1);
}

TEST_CASE_METHOD(family, "an actor that stops itself still answers, and its first reason stands") {
  const auto actor = spawn();
  within(actor, [](context& ctx) {
    ctx.stop(weir::error{errc::bad_input, "first"});
    ctx.stop(weir::error{errc::io, "second"});
  });
  CHECK(actor.stopped().get().cause().code() == errc::bad_input);
}

TEST_CASE("a watcher hears of a stop after the stopped actor's last messages") {
  weir::test::explore(30, [](weir::test::world& world) {
    journal log;
    const auto watcher = world.spawn<puppet>(&log);
    const auto watched = world.spawn<puppet>();
    within(watcher, [&](context& ctx) {
      ctx.watch(watched, [&](const weir::exit_reason& why) { log.add(why.cause().what()); });
    });
    watched.tell(errand{[&](context& ctx) {
      watcher.tell(note{"last"});
      watcher.tell(note{"words"});
      crash(ctx);
    }});
    world.settle();
    REQUIRE(log.take() == "last words boom");
  });
}

TEST_CASE_METHOD(family, "watching an actor that has stopped calls back, once") {
  const auto gone = spawn();
  gone.stop();
  world.settle();
  within(spawn(), [&](context& ctx) {
    ctx.watch(gone, [&](const weir::exit_reason&) { log.add("replaced"); });
    ctx.watch(gone, [&](const weir::exit_reason&) { log.add("down"); });
  });
  CHECK(heard() == "down");
}

TEST_CASE_METHOD(family, "unwatch withdraws even a notice that is already queued") {
  const auto watched = spawn();
  within(spawn(), [&](context& ctx) -> task<> {
    ctx.watch(watched, [&](const weir::exit_reason&) { log.add("down"); });
    watched.stop();
    co_await weir::sleep(1s);
    ctx.unwatch(watched);
  });
  CHECK(heard().empty());
}

TEST_CASE_METHOD(family, "a name finds its actor until it stops") {
  const auto actor = parent_of_one("shop");
  CHECK(find("shop") == actor);
  CHECK(find("shop/kid").path() == "shop/kid");
  CHECK(failure_of([&] { spawn("shop"); })
        == failure{errc::name_taken, "an actor named \"shop\" exists already"});
  CHECK(failure_of([&] {
          static_cast<void>(world.root().find<weir::protocol<void(echo)>>("shop"));
        }).code
        == errc::wrong_type);

  actor.stop();
  actor.stopped().get();
  CHECK(failure_of([&] { find("shop"); })
        == failure{errc::not_found, "no actor is named \"shop\""});
  CHECK_NOTHROW(parent_of_one("shop"));
}

TEST_CASE_METHOD(family, "a constructor that throws says why, and frees its names at once") {
  const auto doomed = [this](context& ctx) {
    born(ctx, "kid");
    ctx.after(1ms, say("tick"));
    throw std::domain_error{"bad settings"};
  };
  CHECK_THROWS_AS(born(world.root(), "shop", {.construct = doomed}), std::domain_error);
  const auto second = parent_of_one("shop");
  CHECK(heard(1s) == "stop:shop/kid ~shop/kid");
  CHECK(find("shop") == second);
  CHECK(find("shop/kid").ask(echo{1}).get() == 1);
}

TEST_CASE_METHOD(family, "a context refuses what is not for this caller or this class") {
  CHECK(failure_of([&] { world.root().stop(); }).code == errc::invalid_argument);
  CHECK(failure_of([] { weir::now(); }).code == errc::invalid_argument);
  const auto actor = spawn();
  within(actor, [&](context& ctx) {
    CHECK(ctx.self(static_cast<puppet*>(nullptr)) == actor);
    CHECK(failure_of([&] { static_cast<void>(ctx.self(static_cast<diarist*>(nullptr))); }).code
          == errc::wrong_type);
  });
}

TEST_CASE_METHOD(family, "shutdown drains each actor, the newest first") {
  const auto store = born("store");
  const auto front = parent_of_one("front");
  occupy(front, 1s);
  front.tell(errand{[&](context&) { store.tell(note{"saved"}); }});
  CHECK(world.shutdown().missed.empty());
  CHECK_THAT(log.take(), ContainsSubstring("saved")
                             && ContainsSubstring("~front/kid ~front stop:store ~store"));
  CHECK(world.dead_letters() == 0);
}

TEST_CASE_METHOD(family, "shutdown ends by its deadline, and names the actor that held it up") {
  const auto one = spawn("one");
  const auto other = spawn();
  for (const auto& [holder, held] : {std::pair{one, other}, std::pair{other, one}}) {
    within(holder, [&](context& ctx) { ctx.every(1s, [held] { held.tell(echo{}); }); });
  }
  born("a", {.construct = [&](context& ctx) { born(ctx, "slow", {.to_stop = 1h}); }});
  CHECK(world.shutdown().missed == lines{"a/slow"});
  CHECK(world.elapsed() <= weir::system_options{}.shutdown_deadline);
  CHECK(one.stopped().ready());
}

TEST_CASE_METHOD(family, "a system that has shut down says so") {
  world.shutdown();
  CHECK(failure_of([&] { spawn(); })
        == failure{errc::stopped, "root has stopped, so it can have no new child"});
  CHECK(failure_of([&] { world.run(weir::yield()); })
        == failure{errc::interrupted, "the system has shut down"});
}

TEST_CASE_METHOD(family, "serve returns when an actor asks for shutdown") {
  within(born("a"), [](context& ctx) { ctx.after(1h, [&ctx] { ctx.shut_down(); }); });
  const weir::shutdown_report report = world.serve();
  CHECK(report.signal == 0);
  CHECK(report.reason.normal());
  CHECK(world.elapsed() == 1h);
  CHECK(log.take() == "stop:a ~a");
}

} // namespace cast
