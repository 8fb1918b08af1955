#include "stage.hpp"

#include <set>

namespace weir::test {
namespace {

constexpr backoff steady(duration first, duration longest = 1h) {
  return {.first = first, .longest = longest, .jitter = 0};
}

/// Crashes the child, and gives how long it takes to answer again.
duration downtime(stage& w, const worker_ref& child) {
  const duration before = w.elapsed();
  child.tell(boom{});
  child.ask(add{}, forever).get();
  return w.elapsed() - before;
}

TEST_CASE("a restart keeps the ref and the backlog, and drops the state and the failing message") {
  stage w{GENERATE(some_seeds())};
  const auto tree = w.top();
  const auto a = w.hire(tree, {.name = "a"});
  w.start(tree);
  auto watcher = a.stopped();

  a.tell(add{10});
  auto failing = a.ask(boom{});
  a.tell(note{"1"});
  a.tell(note{"2"});
  CHECK(failure_of(failing) == errc::crashed);
  CHECK(a.ask(add{1}).get() == 1);
  CHECK(w.happened() == "+a a:1 a:2");
  CHECK(w.root().find<worker::protocol>("top/a") == a);
  CHECK_FALSE(watcher.ready());
  CHECK(w.dead_letters() == 0);
}

TEST_CASE("of the messages queued during a backoff, only one that crashes is consumed") {
  stage w{GENERATE(some_seeds())};
  const auto tree = w.top();
  const auto a = w.hire(tree, {.name = "a", .backoff = steady(1s)});
  w.start(tree);
  a.tell(boom{});
  w.settle();

  a.tell(note{"1"});
  a.tell(boom{});
  a.tell(note{"2"});
  a.tell(note{"3"});
  CHECK(w.happened(999ms).empty());
  CHECK(w.happened(1ms) == "+a a:1");
  CHECK(w.happened(2s) == "+a a:2 a:3");
}

TEST_CASE("on a final stop the backlog becomes dead letters, and its askers hear at once") {
  stage w{GENERATE(some_seeds())};
  const auto tree = w.top(one_for_one, {.restarts = 0});
  const auto a = w.hire(tree, {.name = "a", .restart = GENERATE(permanent, temporary)});
  const auto ended = tree.stopped();
  w.start(tree);

  a.tell(boom{});
  a.tell(note{"lost"});
  CHECK(failure_of(a.ask(add{})) == errc::stopped);
  CHECK(w.elapsed() == 0s);
  CHECK(w.reported<dead_letter>().size() == 2);
}

TEST_CASE("a restart drops the instance's ticks, tasks and children") {
  stage w{GENERATE(some_seeds())};
  any_ref helper;
  w.habits_of["a"].when_made = [&](context& ctx) {
    if (!helper) {
      helper = ctx.spawn<worker>(&w, "helper");
      ctx.after(1s, [&] { w.write("tick"); });
      ctx.launch([&]() -> task<> {
        co_await sleep(3s);
        w.write("task");
      });
    }
  };
  const auto tree = w.top();
  const auto a = w.hire(tree, {.name = "a"});
  w.start(tree);

  auto interrupted = a.ask(nap{1min}, forever);
  w.advance(2s); // The tick is queued behind the nap.
  inject_crash(a);
  CHECK(failure_of(interrupted) == errc::interrupted);
  CHECK(w.happened(1h) == "-helper +a");
}

TEST_CASE("a supervisor gives up past its limit, counting all its children in a sliding window") {
  stage w;
  const auto tree = w.top(one_for_one, {.restarts = 2, .within = 10s});
  const auto a = w.hire(tree, {.name = "a"});
  const auto b = w.hire(tree, {.name = "b"});
  auto ended = tree.stopped();
  w.start(tree);

  for (int round = 0; round < 5; ++round) {
    a.tell(boom{});
    CHECK(w.happened(6s) == "+a");
  }
  b.tell(boom{});
  CHECK(w.happened() == "+b");
  b.tell(boom{});
  CHECK(w.happened() == "-a");
  const error why = ended.get().cause();
  CHECK(why.code() == errc::restart_limit);
  CHECK(why.what() == std::string{"top gave up after 2 restarts within 10s: top/b: boom"});
}

TEST_CASE("a group restart counts once, and each failed start counts too") {
  stage w;
  const auto tree = w.top(one_for_all, {.restarts = 2});
  const auto a = w.hire(tree, {.name = "a"});
  w.hire(tree, {.name = "b"});
  const auto ended = tree.stopped();
  w.start(tree);

  w.habits_of["b"].failing_starts = GENERATE(1, 2);
  const bool within_limit = w.habits_of["b"].failing_starts == 1;
  a.tell(boom{});
  CHECK(w.happened() == (within_limit ? "-b +a !b -a +a +b" : "-b +a !b -a +a !b -a"));
  CHECK(ended.ready() == !within_limit);
}

TEST_CASE("a child that keeps failing to start holds up neither its siblings nor a stop") {
  stage w;
  const auto tree = w.top();
  const auto a = w.hire(tree, {.name = "a"});
  const auto b = w.hire(tree, {.name = "b"});
  w.start(tree);
  w.habits_of["a"] = {.failing_starts = 1000, .start_takes = 10s}; // Too slow to reach the limit.

  a.tell(boom{});
  w.advance(1s);
  b.tell(boom{});
  CHECK(b.ask(add{}, 30s).get() == 1);
  CHECK_FALSE(tree.stop().get().failed());
  CHECK(w.elapsed() <= 30s);
}

TEST_CASE("the backoff doubles up to its cap, though each instance outlives the first delay") {
  stage w;
  const auto tree = w.top(one_for_one, patient);
  const auto a = w.hire(tree, {.name = "a", .backoff = steady(1s, 5s)});
  w.start(tree);

  for (const duration expected : {1s, 2s, 4s, 5s, 5s}) {
    CHECK(downtime(w, a) == expected);
    w.advance(1500ms);
  }
  w.advance(backoff{}.reset_after);
  CHECK(downtime(w, a) == 1s);
}

TEST_CASE("jitter shortens each delay by a different amount, within its fraction") {
  stage w;
  const auto tree = w.top(one_for_one, patient);
  const auto a = w.hire(tree, {.name = "a", .backoff = {1s, 1s, 0.25}});
  w.start(tree);

  std::set<duration> delays;
  for (int round = 0; round < 20; ++round) {
    delays.insert(downtime(w, a));
  }
  CHECK(delays.size() == 20);
  CHECK(*delays.begin() >= 750ms);
  CHECK(*delays.rbegin() <= 1s);
}

TEST_CASE("a limit can be reached even when the backoff is longer than the window") {
  stage w;
  const auto tree = w.top(one_for_one, {.restarts = 1, .within = 1s});
  const auto a = w.hire(tree, {.name = "a", .backoff = steady(2min), .max_restarts_in_a_row = 3});
  w.start(tree);

  for (int round = 0; round < 4; ++round) {
    a.tell(boom{});
  }
  CHECK_THAT(tree.stopped().get().cause().what(), ContainsSubstring("after 3 restarts in a row"));
  CHECK(w.happened() == "+a +a +a");
}

TEST_CASE("a backoff holds up the later children of a group, and no one else") {
  stage w;
  const strategy restarts = GENERATE(one_for_one, rest_for_one);
  const auto tree = w.top(restarts);
  const auto a = w.hire(tree, {.name = "a", .backoff = steady(1s)});
  const auto b = w.hire(tree, {.name = "b"});
  w.start(tree);

  a.tell(boom{});
  w.settle();
  b.tell(note{"hello"});
  CHECK(tree.children().get()[0].state == child_state::waiting);
  CHECK(w.happened() == (restarts == one_for_one ? "b:hello" : "-b"));
  CHECK(w.happened(1s) == (restarts == one_for_one ? "+a" : "+a +b b:hello"));
}

TEST_CASE("stopping a child in its backoff lets the rest of its group start") {
  stage w;
  const auto tree = w.top(rest_for_one);
  const auto a = w.hire(tree, {.name = "a", .backoff = steady(1min)});
  w.hire(tree, {.name = "b"});
  w.start(tree);

  a.tell(boom{});
  w.settle();
  (GENERATE(true, false) ? tree.remove_child(a) : tree.stop_child(a)).get();
  CHECK(w.happened() == "-b +b");
  CHECK(w.happened(1h).empty());
}

TEST_CASE("children that crash together are each started once more") {
  stage w{GENERATE(some_seeds())};
  const auto tree = w.top(GENERATE(one_for_one, one_for_all, rest_for_one, dynamic), patient);
  const std::array all{w.hire(tree, {.name = "t1", .restart = temporary}),
                       w.hire(tree, {.name = "a"}), w.hire(tree, {.name = "b"}),
                       w.hire(tree, {.name = "t2", .restart = temporary})};
  w.start(tree);

  for (const auto& each : all) {
    each.tell(boom{});
  }
  w.settle();
  CHECK(all[1].ask(add{}).get() == 1);
  CHECK(all[2].ask(add{}).get() == 1);
  CHECK(tree.children().get().size() == 2);
}

TEST_CASE("the first rule that matches an exception decides what happens") {
  stage w;
  const auto tree = w.top();
  const auto a = w.hire(tree, {.name = "a",
                               .on_error = {on<std::out_of_range>(directive::resume),
                                            on<std::domain_error>(directive::stop),
                                            on<std::length_error>(directive::restart),
                                            on<std::logic_error>(directive::escalate)}});
  auto ended = tree.stopped();
  w.start(tree);
  a.ask(add{10}).get();
  directive expected = directive::restart;

  SECTION("resume") {
    expected = directive::resume;
    inject_crash(a, std::out_of_range{"x"});
    CHECK(a.ask(add{}).get() == 11);
  }
  SECTION("restart") {
    inject_crash(a, std::length_error{"x"});
    CHECK(a.ask(add{}).get() == 1);
  }
  SECTION("no rule") {
    inject_crash(a, std::runtime_error{"x"});
    CHECK(a.ask(add{}).get() == 1);
  }
  SECTION("stop") {
    expected = directive::stop;
    inject_crash(a, std::domain_error{"x"});
    CHECK(a.stopped().get().cause().as<std::domain_error>() != nullptr);
    CHECK(tree.children().get()[0].state == child_state::stopped);
  }
  SECTION("escalate") {
    expected = directive::escalate;
    inject_crash(a, std::invalid_argument{"x"});
    const exit_reason reason = ended.get();
    CHECK(reason.cause().as<std::invalid_argument>() != nullptr);
  }
  const auto crashes = w.reported<crash>();
  REQUIRE(crashes.size() == 1);
  CHECK(crashes[0].action == expected);
}

TEST_CASE("a crash report names the child, the message, the exception and what was done") {
  stage w;
  const auto tree = w.top();
  const auto a = w.hire(tree.subtree({.name = "sub"}), {.name = "a"});
  w.start(tree);

  a.tell(boom{});
  CHECK(to_string(w.reported<crash>().at(0))
        == "top/sub/a crashed handling weir::test::boom: boom; restarting");
  a.tell(boom{});
  CHECK(to_string(w.reported<restart>().at(0)) == "top/sub/a is up again after restart 2");
}

TEST_CASE("a subtree that gives up is restarted, and its children keep refs and mailboxes") {
  stage w{GENERATE(some_seeds())};
  const auto tree = w.top();
  const auto sub =
      tree.subtree({.name = "sub", .backoff = steady(1s)}, one_for_one, {.restarts = 0});
  const auto a = w.hire(sub, {.name = "a"});
  const auto b = w.hire(sub.subtree({.name = "deep"}), {.name = "b"});
  w.start(tree);

  a.tell(boom{});
  a.tell(note{"kept"});
  CHECK(w.happened() == "-b");
  CHECK(b.ask(add{}).get() == 1);
  CHECK_THAT(w.happened(), ContainsSubstring("a:kept"));
  CHECK(w.dead_letters() == 0);
}

TEST_CASE("the children of a subtree that is killed are stopped before it restarts") {
  stage w{GENERATE(some_seeds())};
  const auto tree = w.top();
  const auto sub = tree.subtree({.name = "sub"});
  w.hire(sub, {.name = "a"});
  w.hire(sub.subtree({.name = "deep"}), {.name = "b"});
  w.start(tree);

  tree.children().get()[0].actor.kill();
  CHECK(w.happened() == "-b -a +a +b");
}

TEST_CASE("the children of a subtree that is left stopped refuse messages at once") {
  stage w{GENERATE(some_seeds())};
  const auto tree = w.top();
  const auto sub = tree.subtree({.name = "sub",
                                 .restart = GENERATE(permanent, temporary),
                                 .on_error = {on<std::runtime_error>(directive::stop)}},
                                one_for_one, {.restarts = 0});
  const auto a = w.hire(sub, {.name = "a"});
  const auto b = w.hire(sub.subtree({.name = "deep"}), {.name = "b"});
  w.start(tree);

  a.tell(boom{});
  CHECK(failure_of(a.ask(add{})) == errc::stopped);
  CHECK(sub.stopped().get().cause().code() == errc::restart_limit);
  CHECK(failure_of(b.ask(add{})) == errc::stopped);
  CHECK(failure_of(sub.children()) == errc::stopped);
  CHECK(w.elapsed() == 0s);
}

TEST_CASE("a top supervisor that gives up unheard crashes its owner, which no rule can resume") {
  stage w{GENERATE(some_seeds())};
  worker_ref inner;
  w.habits_of["owner"].when_made = [&](context& ctx) {
    const supervisor own{ctx, one_for_one, {.name = "own", .restarts = 0}};
    inner = w.hire(own, {.name = "inner"});
    ctx.launch([own] { return own.start(); });
  };
  const auto tree = w.top();
  w.hire(tree, {.name = "owner",
                .on_error = {on<std::exception>(GENERATE(directive::resume, directive::restart))}});
  w.start(tree);

  inner.tell(boom{});
  w.settle();
  const child_status owner = tree.children().get().at(0);
  CHECK(owner.restarts == 1);
  CHECK(owner.last_exit.cause().code() == errc::restart_limit);
  CHECK(inner.ask(add{}).get() == 1);
}

} // namespace
} // namespace weir::test
