// Work that stays on one node.
#include "load.hpp"

#include "weir/streams.hpp"
#include "weir/supervision.hpp"

namespace soak {
namespace {

/// Stops at its first message, with a timer, a watch and a subscription outstanding.
class mayfly {
public:
  using protocol = weir::protocol<void(int)>;

  mayfly(weir::context& ctx, const weir::topic<int>& news, const weir::any_ref& elder) : ctx_{ctx} {
    news.subscribe(ctx.self(this));
    ctx.watch(elder, [](const weir::exit_reason&) {});
    ctx.after(1h, [] {});
  }

  void on(int /*news*/) { ctx_.stop(); }

private:
  weir::context& ctx_;
};

weir::task<> live_briefly(weir::topic<int> news, weir::any_ref elder) {
  std::vector<weir::future<weir::exit_reason>> ends;
  for (int each = 0; each < 50; ++each) {
    const weir::spawn_options named{.name = std::to_string(weir::random())};
    ends.push_back(weir::this_actor().spawn<mayfly>(named, news, elder).stopped());
  }
  require(news.publish(0) == ends.size(), "a topic tells its living subscribers, and no others");
  co_await weir::when_all(std::move(ends));
}

weir::task<> crash_and_ask(weir::ref<servant::protocol> child) {
  expect_failure(co_await child.try_ask(failing_query()), weir::errc::crashed);
  co_await child.ask(counting::Query{}, 1h);
}

weir::task<> come_and_go(weir::supervisor tree) {
  const auto child = co_await tree.add<servant>({.name = std::to_string(weir::random())});
  co_await child.ask(counting::Query{}, 1h);
  co_await tree.remove_child(child);
}

weir::task<> set_timers() {
  weir::context& ctx = weir::this_actor();
  for (int each = 0; each < 10; ++each) {
    const std::string key = std::to_string(weir::random());
    ctx.after(1h, [] {}, "replaced");
    ctx.every(1h, [] {}, key);
    ctx.cancel(key);
  }
  auto [rung, ringing] = weir::make_promise<>();
  ctx.after(1ms, [bell = std::make_shared<weir::promise<void>>(std::move(rung))] { bell->set(); });
  co_await std::move(ringing);
}

weir::task<> stream_locally() {
  const auto sum = co_await (weir::range(0, 1'000'000) | weir::named("local/numbers") | weir::hop()
                             | weir::take(100) | weir::fold(0, std::plus{}));
  require(sum == 4950, "a local stream has each element once");
}

} // namespace

void start_local_load(const load& here) {
  const weir::supervisor tree{here.ctx, weir::dynamic, {.name = "tree", .restarts = 1000}};
  const auto fragile = tree.child<servant>({.name = "fragile"});
  const auto steady = here.ctx.spawn<servant>();
  here.ctx.launch([tree]() -> weir::task<> { co_await tree.start(); });

  here.repeat("crashes", 250ms, [fragile] { return crash_and_ask(fragile); });
  here.repeat("children", 250ms, [tree] { return come_and_go(tree); });
  here.repeat("short-lives", 250ms,
              [news = weir::topic<int>{}, steady] { return live_briefly(news, steady); });
  here.repeat("timeouts", 250ms, [steady] { return time_out(steady); });
  here.repeat("timers", 250ms, set_timers);
  here.repeat("local-streams", 250ms, stream_locally);
}

} // namespace soak
