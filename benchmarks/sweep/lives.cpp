#include "sweep.hpp"

#include "weir/supervision.hpp"

namespace bench::sweep {
namespace {

work systems(weir::context& /*ctx*/, number size) {
  co_return co_await weir::blocking([size] {
    number done = 0;
    while (done < size) {
      weir::system actors;
      done += actors.spawn<echo>().ask(number{1}).get();
    }
    return done;
  });
}

struct starter {
  using protocol = weir::protocol<>;

  explicit starter(const tally& total) { total.add(); }
};

work spawn_and_shut_down(weir::context& ctx, number size) {
  const tally total{size};
  for (number each = 0; each < size; ++each) {
    ctx.spawn<starter>(total);
  }
  co_return co_await total.reached();
}

work name_and_find(weir::context& ctx, number size) {
  number found = 0;
  for (number each = 0; each < size; ++each) {
    const auto named = ctx.spawn<echo>({.name = std::to_string(each)});
    found += ctx.find<echo::protocol>(std::to_string(each)) == named ? 1U : 0U;
  }
  co_return found;
}

work watch_many(weir::context& ctx, number size) {
  const tally total{size};
  for (number each = 0; each < size; ++each) {
    const auto watched = ctx.spawn<echo>();
    ctx.watch(watched, [total](const weir::exit_reason&) { total.add(); });
    watched.stop();
  }
  co_return co_await total.reached();
}

struct watcher {
  using protocol = weir::protocol<>;

  watcher(weir::context& ctx, const weir::any_ref& other, const tally& total) {
    ctx.watch(other, [total](const weir::exit_reason&) { total.add(); });
  }
};

work watched_by_many(weir::context& ctx, number size) {
  const tally total{size};
  const auto watched = ctx.spawn<echo>();
  for (number each = 0; each < size; ++each) {
    ctx.spawn<watcher>(watched, total);
  }
  watched.stop();
  co_return co_await total.reached();
}

/// Starts `size` / 2 children, and has each restarted once.
template <weir::strategy Strategy>
work supervise(weir::context& ctx, number size) {
  const tally total{size};
  const weir::supervisor tree{ctx, Strategy, {.restarts = weir::unlimited}};
  std::vector<weir::any_ref> children;
  while (children.size() < size / 2) {
    children.push_back(tree.child<starter>(std::to_string(children.size()), total));
  }
  co_await tree.start();
  children.resize(Strategy == weir::one_for_all ? 1 : children.size());
  for (const weir::any_ref& each : children) {
    each.kill();
  }
  co_return co_await total.reached();
}

work add_and_remove(weir::context& ctx, number size) {
  const tally total{size};
  const weir::supervisor tree{ctx, weir::dynamic};
  co_await tree.start();
  for (number each = 0; each < size; ++each) {
    co_await tree.add<starter>({.name = std::to_string(each)}, total);
  }
  for (number each = 0; each < size; ++each) {
    co_await tree.remove_child(std::to_string(each));
  }
  co_return co_await total.reached();
}

work processes(weir::context& ctx, number size) {
  const weir::supervisor tree{ctx, weir::dynamic};
  co_await tree.start();
  for (number each = 0; each < size; ++each) {
    co_await tree.add({}, weir::process_child({.program = "/bin/sleep", .arguments = {"60"}}));
  }
  co_return (co_await tree.children()).size();
}

} // namespace

features lives() {
  return {
      {"system-start-stop", 100, systems},
      {"spawn-and-shut-down", 100'000, spawn_and_shut_down},
      {"name-and-find", 50'000, name_and_find},
      {"watch-many", 50'000, watch_many},
      {"watched-by-many", 50'000, watched_by_many},
      {"supervise-one-for-one", 20'000, supervise<weir::one_for_one>},
      {"supervise-one-for-all", 20'000, supervise<weir::one_for_all>},
      {"supervise-add-remove", 10'000, add_and_remove},
      {"supervise-processes", 20, processes},
  };
}

} // namespace bench::sweep
