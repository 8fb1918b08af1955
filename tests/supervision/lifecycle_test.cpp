#include "stage.hpp"

namespace weir::test {
namespace {

TEST_CASE("each child has started before the next begins, and has stopped before the one before") {
  stage w{GENERATE(some_seeds())};
  w.habits_of["a"].start_takes = 2s;
  w.habits_of["b"] = {.start_takes = 1s, .stop_takes = 1s};
  w.habits_of["c"].stop_takes = 2s;
  const auto tree = w.top();
  w.hire(tree, {.name = "a"});
  w.hire(tree.subtree({.name = "sub"}), {.name = "b"});
  const auto c = w.hire(tree, {.name = "c"});
  c.tell(note{"early"});
  CHECK(w.happened(1min).empty());

  tree.start().get();
  CHECK(w.happened() == "+a +b +c c:early");
  c.tell(nap{1s});
  c.tell(note{"late"});
  CHECK_FALSE(tree.stop().get().failed());
  CHECK(w.happened() == "c:late -c -b -a");
}

TEST_CASE("a failed start stops the earlier children in reverse, says why, and frees the names") {
  stage w{GENERATE(some_seeds())};
  w.habits_of["c"].failing_starts = 1;
  const auto tree = w.top();
  w.hire(tree, {.name = "a"});
  const auto sub = tree.subtree({.name = "sub"});
  w.hire(sub, {.name = "b"});
  w.hire(sub, {.name = "c"});
  auto waiting = w.hire(tree, {.name = "d"}).ask(add{});

  const error why = tree.start().as_result().get().error();
  CHECK_NOTHROW(w.hire(w.top(), {.name = "a"}));
  CHECK(why.code() == errc::start_failed);
  CHECK_THAT(why.what(), ContainsSubstring("top/sub/c failed to start: no database"));
  CHECK(w.happened() == "+a +b !c -b -a");
  CHECK(failure_of(waiting) == errc::stopped);
}

TEST_CASE("whoever waits on a tree that never starts hears when it stops") {
  stage w{GENERATE(some_seeds())};
  const auto tree = w.top();
  const auto sub = tree.subtree({.name = "sub"});
  auto asked = w.hire(sub, {.name = "a"}).ask(add{}, forever);
  auto listed = sub.children();
  auto added = sub.add({.name = "b"}, w.worker_named("b"));

  tree.stop().get();
  CHECK_NOTHROW(w.top());
  CHECK(failure_of(asked) == errc::stopped);
  CHECK(failure_of(listed) == errc::stopped);
  CHECK(thrown_by([&] { w.run(std::move(added)); }) == errc::stopped);
  CHECK(failure_of(tree.start()) == errc::stopped);
  CHECK(w.happened().empty());
}

TEST_CASE("a start that passes its deadline is killed, with the children that it has made") {
  stage w{GENERATE(some_seeds())};
  any_ref helper;
  w.habits_of["helper"].stop_takes = 1h;
  w.habits_of["b"] = {.start_takes = 1h,
                      .when_made = [&](context& ctx) { helper = ctx.spawn<worker>(&w, "helper"); }};
  const auto tree = w.top();
  w.hire(tree, {.name = "a"});
  w.hire(tree, {.name = "b", .start_deadline = 2s});

  CHECK_THROWS_WITH(tree.start().get(), "top/b failed to start: it did not start within 2s");
  CHECK(helper.stopped().ready());
  CHECK(w.elapsed() == 2s);
  CHECK(w.happened() == "+a +helper -a");
}

TEST_CASE("a stop that passes its deadline is killed and reported, and the rest still stop") {
  stage w;
  w.habits_of["b"].stop_takes = 1h;
  const auto tree = w.top();
  w.hire(tree, {.name = "a"});
  w.hire(tree, {.name = "b", .stop_deadline = 2s});
  w.hire(tree, {.name = "c", .stop_deadline = 1s}).tell(nap{1h});
  w.start(tree);

  tree.stop().get();
  CHECK(w.elapsed() == 3s);
  CHECK(w.happened() == "-a");
  const auto crashes = w.reported<crash>();
  REQUIRE(crashes.size() == 2);
  CHECK(to_string(crashes[1]) == "top/b crashed: it did not stop within 2s; stopped");
}

TEST_CASE("a tree stops in order with its owner, even in the middle of its start") {
  stage w{GENERATE(some_seeds())};
  w.habits_of["b"].stop_takes = 1s;
  w.habits_of["c"].start_takes = 10s;
  std::optional<future<>> started;
  w.habits_of["owner"].when_made = [&](context& ctx) {
    const supervisor tree{ctx};
    const auto sub = tree.subtree({.name = "sub"});
    for (const char* name : {"a", "b", "c"}) {
      w.hire(sub, {.name = name});
    }
    started = tree.start();
  };
  const auto owner = w.spawn<worker>(&w, "owner");
  w.happened(1s);

  owner.tell(quit{});
  CHECK(failure_of(*started) == errc::stopped);
  CHECK(w.happened() == "-b -a");
}

TEST_CASE("a subtree stopped in the middle of its start can be started again") {
  stage w{GENERATE(some_seeds())};
  const auto tree = w.top(one_for_all);
  const auto sibling = w.hire(tree, {.name = "s"});
  const auto middle = tree.subtree({.name = "middle"});
  const auto sub = middle.subtree({.name = "sub"}, one_for_one, {.restarts = 0});
  w.hire(sub, {.name = "a"});
  const auto b = w.hire(sub, {.name = "b"});
  w.start(tree);
  w.habits_of["b"].start_takes = 2s;

  b.tell(boom{});
  CHECK(w.happened(1s) == "-a +a");
  sibling.tell(boom{});
  CHECK(w.happened(1min) == "-a +s +a +b");
}

TEST_CASE("a stuck child is reported and escalated to the top, and never started twice") {
  stage w{GENERATE(some_seeds())};
  const auto tree = w.top(one_for_one, patient);
  w.hire(tree, {.name = "a"});
  const auto sub = tree.subtree({.name = "sub", .restart = GENERATE(permanent, temporary)},
                                one_for_all, patient);
  const auto stuck = w.hire(sub, {.name = "stuck"});
  const auto b = w.hire(sub, {.name = "b"});
  w.start(tree);
  exit_reason reason;
  duration heard_at{};

  w.run([&]() -> task<> {
    stuck.tell(hang{});
    b.tell(nap{1s});
    b.tell(boom{});
    reason = co_await tree.stopped();
    heard_at = w.elapsed();
  }());
  CHECK(reason.cause().code() == errc::stuck);
  CHECK_THAT(reason.cause().what(), ContainsSubstring("top/sub/stuck is stuck"));
  CHECK(heard_at == 11s);
  CHECK(w.happened() == "-a");
  CHECK(std::ranges::count(w.reported<crash>(), "top/sub/stuck", &crash::path) == 1);
}

TEST_CASE("whoever stops, restarts or adds a child that gets stuck hears of it") {
  stage w;
  const auto tree = w.top();
  const auto a = w.hire(tree.subtree({.name = "sub"}), {.name = "a"});
  w.hire(tree, {.name = "b"});
  auto ended = tree.stopped();
  w.start(tree);
  w.habits_of["b"].when_made = hold_thread;
  const int request = GENERATE(0, 1, 2, 3);
  duration heard_at = forever;
  bool refused = false;

  w.run([&]() -> task<> {
    if (request < 2) {
      a.tell(hang{});
      co_await sleep(1s);
    }
    // Not inside a CHECK, where GCC would await twice.
    if (request == 0) {
      refused = (co_await tree.stop()).failed();
    } else if (request == 1) {
      refused = !co_await attempt(tree.stop_child("sub"));
    } else if (request == 2) {
      refused = !co_await attempt(tree.restart_child("b"));
    } else {
      refused = !co_await attempt(tree.add({.restart = temporary}, w.worker_named("b")));
    }
    heard_at = w.elapsed();
  }());
  CHECK(refused);
  CHECK(heard_at < 1min);
  const exit_reason reason = ended.get();
  CHECK(reason.cause().code() == errc::stuck);
}

TEST_CASE("a supervisor stops when its significant children have finished") {
  stage w;
  const auto rule = GENERATE(auto_shutdown::any_significant, auto_shutdown::all_significant);
  const auto tree = w.top(one_for_one, {.stops_after = rule});
  w.hire(tree, {.name = "a"});
  const auto b = w.hire(tree, {.name = "b", .restart = transient, .significant = true});
  const auto c = w.hire(tree, {.name = "c", .restart = temporary, .significant = true});
  w.start(tree);

  b.tell(boom{});
  CHECK(w.happened() == "+b");
  b.tell(quit{});
  if (rule == auto_shutdown::all_significant) {
    CHECK(w.happened().empty());
    c.tell(boom{});
  }
  CHECK_FALSE(tree.stopped().get().failed());
  CHECK(w.happened() == (rule == auto_shutdown::all_significant ? "-a" : "-c -a"));
}

TEST_CASE("a child stopped through its supervisor drains, and stays stopped until restarted") {
  stage w{GENERATE(some_seeds())};
  const auto tree = w.top(one_for_one, {.restarts = 0});
  const auto a = w.hire(tree, {.name = "a"});
  w.start(tree);

  a.tell(note{"last"});
  tree.stop_child("a").get();
  CHECK(w.happened(1h) == "a:last -a");
  CHECK(failure_of(a.ask(add{})) == errc::stopped);
  CHECK(tree.children().get().at(0).state == child_state::stopped);

  tree.restart_child(a).get();
  CHECK(a.ask(add{}).get() == 1);
  tree.restart_child("a").get();
  CHECK(a.ask(add{}).get() == 1);
  CHECK(tree.children().get().at(0).restarts == 2);

  tree.remove_child("a").get();
  CHECK_NOTHROW(w.hire(tree, {.name = "a"}));
  CHECK(failure_of(a.ask(add{})) == errc::stopped);
}

TEST_CASE("a drain that was cut short does not stop the next instance") {
  stage w{GENERATE(Catch::Generators::range<std::uint64_t>(1, 40))};
  const auto tree = w.top();
  const auto a = w.hire(tree, {.name = "a"});
  w.start(tree);

  a.tell(nap{1h});
  const auto stopped = tree.stop_child(a);
  tree.restart_child(a).get();
  CHECK(w.happened() == "+a");
}

TEST_CASE("a stopped subtree refuses messages, and holds them again once it is restarting") {
  stage w{GENERATE(some_seeds())};
  const auto tree = w.top();
  const auto sub = tree.subtree({.name = "sub"});
  w.hire(sub, {.name = "a"});
  const auto b = w.hire(sub.subtree({.name = "deep"}), {.name = "b"});
  w.start(tree);

  tree.stop_child("sub").get();
  CHECK(w.happened() == "-b -a");
  CHECK(failure_of(b.ask(add{})) == errc::stopped);
  CHECK(thrown_by([&] { w.hire(sub, {.name = "c"}); }) == errc::stopped);

  w.habits_of["a"].start_takes = 2s;
  auto restarted = tree.restart_child("sub");
  w.advance(1s);
  b.tell(note{"held"});
  w.hire(sub, {.name = "c"});
  restarted.get();
  CHECK_THAT(w.happened(), ContainsSubstring("b:held") && ContainsSubstring("+c"));
}

TEST_CASE("a child that fails to restart on request stays stopped") {
  stage w;
  const auto tree = w.top();
  const auto a = w.hire(tree, {.name = "a"});
  w.start(tree);

  w.habits_of["a"].failing_starts = 1;
  CHECK(failure_of(tree.restart_child(a)) == errc::start_failed);
  CHECK(failure_of(a.ask(add{})) == errc::stopped);
  CHECK(w.happened(1h) == "-a !a");
}

TEST_CASE("an added child whose constructor throws says why, and its name is free at once") {
  stage w{GENERATE(some_seeds())};
  const auto tree = w.top(one_for_one, {.restarts = 0});
  w.start(tree);
  const auto add_a = [&] { return w.run(tree.add({.name = "a"}, w.worker_named("a"))); };

  w.habits_of["a"].when_made = [](context&) { throw std::runtime_error{"no port"}; };
  CHECK_THROWS_WITH(add_a(), "top/a failed to start: no port");
  w.habits_of["a"] = {};
  CHECK(add_a().ask(add{}).get() == 1);
  CHECK(tree.children().get().size() == 1);
}

TEST_CASE("a child declared on a running supervisor is tried again if it fails to start") {
  stage w;
  const auto tree = w.top();
  w.start(tree);

  w.habits_of["a"].failing_starts = 2;
  CHECK(w.hire(tree, {.name = "a"}).ask(add{}).get() == 1);
  CHECK(w.happened() == "!a !a +a");
}

TEST_CASE("a child declared while its supervisor stops never starts, and no one waits for it") {
  stage w{GENERATE(some_seeds())};
  w.habits_of["a"].stop_takes = 2s;
  const auto tree = w.top();
  const auto sub = tree.subtree({.name = "sub"});
  w.hire(sub, {.name = "a"});
  w.start(tree);
  const bool whole_tree = GENERATE(true, false);
  const auto stopping =
      whole_tree ? tree.stop().share() : tree.stop_child("sub").share(); // Either future will do.
  w.advance(1s);

  auto asked = w.hire(sub, {.name = "b"}).ask(add{}, forever);
  CHECK(thrown_by([&] { w.run(sub.add({.name = "c"}, w.worker_named("c"))); }) == errc::stopped);
  CHECK(failure_of(asked) == errc::stopped);
  CHECK(thrown_by([&] { w.hire(sub, {.name = "d"}); }) == errc::stopped);
  CHECK(w.happened() == "-a");
}

TEST_CASE("a wrong request is the caller's error, and leaves the supervisor running") {
  stage w;
  const auto tree = w.top();
  const auto sub = tree.subtree({.name = "sub"});
  const auto a = w.hire(tree, {.name = "a"});
  w.start(tree);

  CHECK(failure_of(tree.stop_child("nobody")) == errc::not_found);
  CHECK(failure_of(sub.restart_child(a)) == errc::not_found);
  CHECK(thrown_by([&] { tree.remove_child(any_ref{}).get(); }) == errc::invalid_argument);
  CHECK(thrown_by([&] { w.hire(tree, {.name = "a"}); }) == errc::name_taken);
  CHECK(thrown_by([&] { w.hire(tree, {.significant = true}); }) == errc::invalid_argument);
  CHECK(thrown_by([&] { sub.start().get(); }) == errc::invalid_argument);
  CHECK(thrown_by([&] { sub.stop().get(); }) == errc::invalid_argument);
  CHECK(tree.children().get().size() == 2);
}

} // namespace
} // namespace weir::test
