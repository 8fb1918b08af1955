#include "support/reading.pb.h"
#include "workloads.hpp"

#include "weir/remote.hpp"

namespace bench {
namespace {

using sums = weir::protocol<void(Reading), Total(Question)>;

struct summer {
  using protocol = sums;

  void on(const Reading& reading) { sum += reading.sequence(); }

  [[nodiscard]] Total on(const Question& question) const {
    Total total;
    total.set_value(sum + question.value() + 1);
    return total;
  }

  number sum = 0;
};

constexpr auto make_reading = [](number sequence) {
  Reading reading;
  fill(reading, sequence);
  return reading;
};

Question question(number value) {
  Question made;
  made.set_value(value);
  return made;
}

/// Times `work(peer)` against a server in another process.
template <class Work>
double time_client(std::string_view name, number size, number expected, Work work) {
  const server_process server{name, size};
  weir::system actors;
  const weir::peer far =
      weir::node{actors.root()}.peer("127.0.0.1:" + std::to_string(server.port()));
  const stopwatch watch;
  check("the sum", actors.run(work(far)), expected);
  return watch.per_second(size);
}

double remote_asks(std::string_view name, number size, number in_flight) {
  return time_client(name, size, sum_below(size + 1), [=](weir::peer far) -> weir::task<number> {
    const auto actor = co_await far.find<sums>("sums");
    co_return co_await (
        weir::range(0, size) | weir::map(question) | weir::ask(actor, in_flight)
        | weir::fold(number{0}, [](number sum, const Total& each) { return sum + each.value(); }));
  });
}

} // namespace

void serve(number size) {
  weir::system actors;
  const weir::node node{actors.root()};
  node.offer("readings", weir::range(0, size) | weir::map(make_reading));
  node.expose("sums", actors.spawn<summer>());
  serve_on(
      static_cast<std::uint16_t>(std::stoi(node.address().substr(node.address().rfind(':') + 1))));
}

double remote_stream(number size) {
  return time_client("remote-stream", size, sum_below(size), [](const weir::peer& far) {
    return far.source<Reading>("readings")
           | weir::fold(number{0},
                        [](number sum, const Reading& each) { return sum + each.sequence(); });
  });
}

double remote_tell(number size) {
  return time_client("remote-tell", size, sum_below(size),
                     [size](weir::peer far) -> weir::task<number> {
                       const auto actor = co_await far.find<sums>("sums");
                       for (number each = 0; each < size; ++each) {
                         actor.tell(make_reading(each));
                       }
                       co_return (co_await actor.ask(question(0), weir::forever)).value() - 1;
                     });
}

double remote_ask(number size) {
  return remote_asks("remote-ask", size, 1);
}

double remote_ask_256(number size) {
  return remote_asks("remote-ask-256", size, 256);
}

} // namespace bench
