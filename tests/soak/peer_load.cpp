// Work between this node and each of the others, outside the cluster.
#include "load.hpp"

#include "weir/streams.hpp"
#include "weir/streams/io.hpp"

namespace soak {
namespace {

using counting::Add;

Add numbered(std::uint64_t number) {
  Add made;
  made.set_number(number);
  return made;
}

weir::source<Add> numbers(std::uint64_t count) {
  return weir::range(std::uint64_t{0}, count) | weir::map(numbered);
}

/// Gives how many there were.
weir::task<std::uint64_t> read_in_order(weir::source<Add> from) {
  return std::move(from) | weir::fold(std::uint64_t{0}, [](std::uint64_t next, const Add& each) {
           require(each.number() == next, "a stream has no gap and no duplicate");
           return next + 1;
         });
}

void offer_streams(const weir::node& node) {
  const weir::error planned{weir::errc::bad_input, "it was meant to fail"};
  node.offer("short", numbers(50));
  node.offer("long",
             numbers(UINT64_MAX) | weir::chunk(50) | weir::throttle(4, 1s) | weir::expand());
  node.offer("failing", weir::concat(numbers(10), weir::failed<Add>(planned)));
  node.offer<Add>("same", weir::map([](Add each) { return each; }));
}

weir::task<> run_short_streams(weir::peer far) {
  require(co_await read_in_order(far.source<Add>("short")) == 50, "a source ends at its end");
  require(co_await read_in_order(numbers(50) | far.flow<Add, Add>("same")) == 50,
          "a flow ends at its end");
  require(co_await read_in_order(far.source<Add>("long") | weir::take(3)) == 3,
          "an endless source does not end");
  expect_failure(co_await weir::attempt(read_in_order(far.source<Add>("failing"))),
                 weir::errc::bad_input);
}

weir::task<> run_long_stream(weir::peer far, prometheus::Counter& elements) {
  co_await read_in_order(far.source<Add>("long") | weir::take(20'000)
                         | weir::peek([&elements](const Add&) { elements.Increment(); }));
}

weir::task<> ask_remotely(weir::peer far) {
  const auto found = co_await far.find<servant::protocol>("servant");
  for (int each = 0; each < 5; ++each) {
    counting::Query query;
    query.set_padding(weir::random() % 20'000);
    const auto answer = co_await found.ask(query);
    require(answer.padding().size() == query.padding(), "a reply is to its own question");
  }
  co_await time_out(found);
}

weir::task<> crash_remotely(weir::peer far) {
  const auto near =
      weir::this_actor().spawn<weir::remote_actor<servant::protocol>>(far, "servants");
  const weir::stop_guard guard{near};
  co_await near.ask(counting::Query{});
  expect_failure(co_await near.try_ask(failing_query()), weir::errc::crashed);
}

weir::task<> echo(weir::tcp_connection client) {
  co_await (client.incoming() | client.outgoing());
}

weir::task<> serve_echoes(weir::tcp_address address) {
  const auto listener = co_await weir::tcp_listen(std::move(address));
  co_await listener.serve(echo);
}

weir::task<> talk_over_tcp(weir::tcp_address address) {
  const std::vector<std::string> sent(1 + weir::random() % 20, std::string(1000, 'x'));
  const auto heard = co_await (weir::from(sent) | weir::join_frames() | weir::tcp_client(address)
                               | weir::split_frames() | weir::to_vector());
  // The kernel closes a killed server's socket in good order, so only the start need be there.
  require(heard.size() <= sent.size() && std::equal(heard.begin(), heard.end(), sent.begin()),
          "an echo is what was sent");
  if (heard.size() < sent.size()) {
    throw std::runtime_error{"the echo was cut short"};
  }
  if (weir::random() % 8 == 0) {
    (co_await weir::tcp_connect(address)).reset();
  }
}

} // namespace

void start_peer_load(const load& here) {
  offer_streams(here.node);
  here.node.expose("servant", here.ctx.spawn<servant>());
  here.node.offer_actor<servant>("servants");
  here.ctx.launch(serve_echoes({here.places.host(here.index), layout::echo_port}));

  for (std::size_t other = 0; other < node_names.size(); ++other) {
    if (other == here.index) {
      continue;
    }
    const weir::peer far = here.node.peer(here.places.address(other));
    const weir::tcp_address echoes{here.places.host(other), layout::echo_port};
    const std::string with = std::string{"-"} + node_names.at(other);
    auto& elements = here.counter("long-streams" + with);
    here.repeat("short-streams" + with, 250ms, [far] { return run_short_streams(far); });
    here.ctx.launch([far, &elements]() -> weir::task<> {
      for (;; co_await until_next(250ms)) {
        static_cast<void>(co_await weir::attempt(run_long_stream(far, elements)));
      }
    });
    here.repeat("asks" + with, 500ms, [far] { return ask_remotely(far); });
    here.repeat("remote-children" + with, 500ms, [far] { return crash_remotely(far); });
    here.repeat("tcp" + with, 500ms, [echoes] { return talk_over_tcp(echoes); });
  }
}

} // namespace soak
