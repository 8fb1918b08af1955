#include "stage.hpp"

#include "weir/actors/caf.hpp"

#include <caf/event_based_actor.hpp>

namespace weir::test {
namespace {

TEST_CASE("a task child starts afresh after it throws, and finishes by returning") {
  stage w;
  int runs = 0;
  const auto tree = w.top();
  tree.child({.restart = transient, .significant = true}, task_child([&](context&) -> task<> {
               co_await sleep(1s);
               if (++runs < 3) {
                 throw std::runtime_error{"lost the feed"};
               }
             }));
  w.start(tree);

  CHECK_FALSE(tree.stopped().get().failed());
  CHECK(runs == 3);
}

TEST_CASE("stopping a task child cancels it at once") {
  stage w;
  std::weak_ptr<int> held;
  const auto tree = w.top();
  tree.child({.name = "job"}, task_child([&](context&) -> task<> {
               const auto local = std::make_shared<int>();
               held = local;
               co_await sleep(forever);
             }));
  w.start(tree);
  REQUIRE_FALSE(held.expired());

  tree.stop_child("job").get();
  CHECK(held.expired());
  CHECK(w.elapsed() == 0s);
}

/// Multiplies a number. Zero makes it quit, and a negative number makes it fail.
caf::behavior multiplier(caf::event_based_actor* self, int factor) {
  return {[self, factor](int number) {
    if (number <= 0) {
      self->quit(number == 0 ? caf::error{} : caf::make_error(caf::sec::runtime_error));
    }
    return factor * number;
  }};
}

TEST_CASE("a native CAF actor is restarted by its restart type, and stopped with its supervisor") {
  stage w{GENERATE(some_seeds())};
  using doubling = protocol<int(int)>;
  std::vector<ref<doubling>> made;
  const auto tree = w.top();
  tree.child({.name = "native", .restart = transient}, foreign_child([&](context& ctx) -> any_ref {
               return made.emplace_back(
                   from_caf<doubling>(ctx, caf_system(ctx).spawn(multiplier, 2)));
             }));
  w.start(tree);

  made[0].tell(-1);
  CHECK(w.reported<crash>().at(0).path == "top/native");
  REQUIRE(made.size() == 2);
  CHECK(made[1].ask(21).get() == 42);

  made[1].tell(0);
  w.settle();
  CHECK(made.size() == 2);

  tree.restart_child("native").get();
  tree.stop().get();
  CHECK(made.at(2).stopped().ready());
}

TEST_CASE("a foreign actor that is stuck is never made twice") {
  stage w;
  std::vector<worker_ref> made;
  const auto tree = w.top();
  tree.child({.name = "foreign"}, foreign_child([&](context&) -> any_ref {
               return made.emplace_back(w.spawn<worker>(&w, "outsider"));
             }));
  w.start(tree);

  const result<void> restarted = w.run([&](context&) -> task<result<void>> {
    made[0].tell(hang{});
    co_await sleep(1s);
    co_return co_await tree.restart_child("foreign").as_result();
  });
  CHECK_FALSE(restarted);
  CHECK(made.size() == 1);
}

TEST_CASE("a foreign child that makes no actor fails to start") {
  stage w;
  const auto tree = w.top();
  tree.child({}, foreign_child([](context&) { return any_ref{}; }));
  CHECK(failure_of(tree.start()) == errc::start_failed);
}

TEST_CASE("a tree that has stopped holds on to nothing, even if its children hold its handles") {
  stage w;
  std::weak_ptr<int> argument;
  const auto tree = w.top();
  const auto sub = tree.subtree({.name = "sub"});
  {
    const auto token = std::make_shared<int>();
    argument = token;
    sub.child({}, task_child([token, tree, sub](context&) { return sleep(forever); }));
  }
  if (GENERATE(true, false)) {
    w.start(tree);
  }
  tree.stop().get();
  w.settle();
  CHECK(argument.expired());
}

TEST_CASE("a dynamic supervisor forgets finished children, and stops the rest all at once") {
  stage w;
  w.habits_of["b"].stop_takes = w.habits_of["c"].stop_takes = 2s;
  const auto tree = w.top(dynamic);
  const auto a = w.hire(tree, {.name = "a", .restart = transient});
  w.hire(tree, {.name = "b"});
  w.hire(tree, {.name = "c", .restart = temporary});
  w.start(tree);

  a.tell(quit{});
  a.stopped().get();
  CHECK(tree.children().get().size() == 2);
  tree.stop().get();
  CHECK(w.elapsed() == 2s);
}

struct session {
  using protocol = weir::protocol<void(quit), int(add)>;

  explicit session(context& own) : ctx{own} {}
  void on(quit order) { ctx.stop(std::move(order.reason)); }
  int on(add more) { return total += more.amount; }

  context& ctx;
  int total = 0;
};

TEST_CASE("a dynamic supervisor on real threads adds, restarts, lists and stops 100,000 children") {
  constexpr std::size_t count = 100'000;
  system actors{{.workers = 2, .log_events_per_second = 0}};
  const supervisor tree{actors.root(), dynamic, patient};
  tree.start().get();
  std::vector<ref<session::protocol>> sessions;
  sessions.reserve(count);
  // A child may wait for its turn behind all the others.
  const child_options unhurried{.start_deadline = 1h, .stop_deadline = 1h};
  while (sessions.size() < count) {
    sessions.push_back(tree.child<session>(unhurried));
  }

  const exit_reason failure{error{errc::failed, "lost"}};
  std::vector<future<int>> answers;
  answers.reserve(count);
  for (const auto& each : sessions) {
    each.tell(add{});
    each.tell(quit{failure});
    answers.push_back(each.ask(add{}, forever));
  }
  CHECK(std::ranges::all_of(answers, [](auto& each) { return each.get() == 1; }));
  CHECK(std::cmp_equal(std::ranges::count(tree.children().get(), 1U, &child_status::restarts),
                       count));
  CHECK_FALSE(tree.stop().get().failed());
  CHECK(std::ranges::all_of(sessions, [](const auto& each) { return each.stopped().ready(); }));
}

TEST_CASE("threads may change a tree while its children crash") {
  system actors{{.workers = GENERATE(1U, 2U, 16U), .log_events_per_second = 0}};
  const supervisor tree{actors.root(), one_for_one, patient};
  const auto sub = tree.subtree({.name = "sub"}, one_for_all, {.restarts = 2});
  tree.start().get();
  std::atomic<int> answered = 0;
  {
    const auto churn = [&] {
      for (int round = 0; round < 100; ++round) {
        const auto child = sub.child<session>(child_options{});
        child.tell(quit{});
        answered += child.ask(add{}, forever).get();
        sub.remove_child(child).get();
      }
    };
    const std::array threads{std::jthread{churn}, std::jthread{churn}, std::jthread{churn}};
  }
  CHECK(answered == 300);
  CHECK(sub.children().get().empty());
}

} // namespace
} // namespace weir::test
