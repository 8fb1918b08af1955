#include "summer.hpp"

#include "weir/remote.hpp"
#include "weir/remote/detail/host_and_port.hpp"

#include <numeric>

namespace bench {
namespace {

constexpr number many_streams = 1000;

/// Times `work(peer)` against a server in another process.
template <class Work>
double time_client(number size, number expected, Work work) {
  const server_process server{"remote-stream", size};
  observable_system actors;
  const weir::peer far = weir::node{actors.root(), weir::load_node_options()}.peer(
      "127.0.0.1:" + std::to_string(server.port()));
  const stopwatch watch;
  check("the sum", actors.run(work(far)), expected);
  return watch.per_second(size);
}

double remote_asks(number size, number in_flight) {
  return time_client(size, sum_below(size + 1), [=](weir::peer far) -> weir::task<number> {
    const auto actor = co_await far.find<sums>("sums");
    co_return co_await (
        weir::range(0, size) | weir::map(question) | weir::ask(actor, in_flight)
        | weir::fold(number{0}, [](number sum, const Total& each) { return sum + each.value(); }));
  });
}

weir::task<number> sum_of(const weir::peer& far, std::string name) {
  return far.source<Reading>(std::move(name))
         | weir::fold(number{0},
                      [](number sum, const Reading& each) { return sum + each.sequence(); });
}

double latency(number size, number percent) {
  std::vector<std::chrono::duration<double, std::micro>> times;
  time_client(size, sum_below(size + 1), [&](weir::peer far) -> weir::task<number> {
    const auto actor = co_await far.find<sums>("sums");
    number sum = 0;
    while (times.size() < size) {
      co_await weir::sleep(std::chrono::milliseconds{2});
      const weir::time_point start = weir::now();
      sum += (co_await actor.ask(question(times.size()))).value();
      times.emplace_back(weir::now() - start);
    }
    co_return sum;
  });
  std::ranges::sort(times);
  return times[size * percent / 100].count();
}

} // namespace

void serve(number size) {
  observable_system actors;
  const weir::node node{actors.root(), weir::load_node_options()};
  node.offer("readings", weir::range(0, size) | weir::map(make_reading));
  node.offer("large", weir::range(0, size) | weir::map([](number sequence) {
                        Reading reading = make_reading(sequence);
                        reading.mutable_station()->resize(large_bytes, ' ');
                        return reading;
                      }));
  node.offer("share", weir::range(0, size / many_streams) | weir::map(make_reading));
  node.expose("sums", actors.spawn<summer>());
  serve_on(weir::detail::host_and_port{node.address()}.port);
}

double remote_stream(number size) {
  return time_client(size, sum_below(size),
                     [](const weir::peer& far) { return sum_of(far, "readings"); });
}

double remote_64k(number size) {
  return time_client(size, sum_below(size),
                     [](const weir::peer& far) { return sum_of(far, "large"); });
}

double remote_1000(number size) {
  return time_client(size, many_streams * sum_below(size / many_streams),
                     [](weir::peer far) -> weir::task<number> {
                       std::vector<weir::task<number>> streams(many_streams);
                       std::ranges::generate(streams, [&] { return sum_of(far, "share"); });
                       const std::vector<number> parts =
                           co_await weir::when_all(std::move(streams));
                       co_return std::accumulate(parts.begin(), parts.end(), number{0});
                     });
}

double remote_p50(number size) {
  return latency(size, 50);
}

double remote_p99(number size) {
  return latency(size, 99);
}

double remote_tell(number size) {
  return time_client(size, sum_below(size), [size](weir::peer far) -> weir::task<number> {
    const auto actor = co_await far.find<sums>("sums");
    for (number each = 0; each < size; ++each) {
      actor.tell(make_reading(each));
    }
    co_return (co_await actor.ask(question(0), weir::forever)).value() - 1;
  });
}

double remote_ask(number size) {
  return remote_asks(size, 1);
}

double remote_ask_256(number size) {
  return remote_asks(size, 256);
}

} // namespace bench
