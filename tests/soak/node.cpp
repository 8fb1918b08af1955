// soak-node NETWORK FOLDER INDEX NAME: one node of a soak, which serves the others and loads them.
#include "load.hpp"

#include <fmt/core.h>
#include <prometheus/gauge.h>
#include <prometheus/registry.h>

#include <malloc.h>

namespace soak {
namespace {

class repeater {
public:
  using protocol = weir::protocol<>;

  repeater(weir::context& ctx, prometheus::Counter& done, weir::duration period,
           weir::callback<> round) {
    ctx.launch(run(done, period, std::move(round)));
  }

private:
  static weir::task<> run(prometheus::Counter& done, weir::duration period,
                          weir::callback<> round) {
    for (bool was_well = true;; co_await until_next(period)) {
      const auto outcome = co_await weir::attempt(round());
      if (outcome) {
        done.Increment();
      } else if (was_well) {
        weir::logs::warning(outcome.error().what());
      }
      was_well = outcome.has_value();
    }
  }
};

weir::task<> serve(weir::context& ctx, layout places, std::size_t index, std::string name) {
  const weir::node node{ctx, {.listen = places.address(index)}};
  const weir::cluster cluster{ctx, node, {.registry = places.address(0)}};
  const weir::observer observer{
      ctx, node, cluster, {.metrics_listen = places.address(index, layout::metrics_port)}};
  const load here{ctx, node, cluster, observer, places, index, name};
  start_channel_load(here);
  start_cluster_load(here);
  start_peer_load(here);
  start_local_load(here);

  // The driver takes this gauge for the sign that every counter is there.
  auto& heap =
      prometheus::BuildGauge().Name("soak_heap_bytes").Register(observer.metrics()).Add({});
  for (;; co_await until_next(1s)) {
    const auto usage = ::mallinfo2();
    heap.Set(static_cast<double>(usage.uordblks + usage.hblkhd));
  }
}

} // namespace

prometheus::Counter& load::counter(const std::string& kind) const {
  return prometheus::BuildCounter()
      .Name("soak_done_total")
      .Register(observer.metrics())
      .Add({{"kind", kind}});
}

void load::repeat(const std::string& kind, weir::duration period, weir::callback<> round) const {
  ctx.spawn<repeater>({.name = kind}, counter(kind), period, std::move(round));
}

weir::task<> until_next(weir::duration period) {
  co_await weir::sleep(period - weir::now().time_since_epoch() % period);
}

void require(bool holds, std::string_view promise) {
  if (!holds) {
    fmt::print(stderr, "it is not true that {}\n", promise);
    std::abort();
  }
}

counting::Query failing_query() {
  counting::Query made;
  made.set_fail(true);
  return made;
}

weir::task<> time_out(weir::ref<servant::protocol> asked) {
  counting::Query slow;
  slow.set_milliseconds(240);
  // A node that was paused may see the reply first.
  if (const auto late = co_await asked.try_ask(slow, 5ms); !late) {
    expect_failure(late, weir::errc::timeout);
    co_return;
  }
  throw std::runtime_error{"the reply overtook the timeout"};
}

weir::task<counting::Tally> servant::on(counting::Query asked) {
  if (asked.fail()) {
    throw std::runtime_error{"it was asked to fail"};
  }
  if (asked.milliseconds() > 0) {
    co_await weir::sleep(1ms * asked.milliseconds());
  }
  counting::Tally answer;
  answer.mutable_padding()->resize(asked.padding());
  co_return answer;
}

} // namespace soak

int main(int /*argc*/, char** argv) {
  return weir::run([argv](weir::context& ctx) {
    return soak::serve(ctx, {argv[1], argv[2]}, std::stoul(argv[3]), argv[4]);
  });
}
