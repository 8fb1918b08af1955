#include "support.hpp"

#include "weir/testkit.hpp"

#include <shop.pb.h>

namespace observing {
namespace {

using weir::trace_context;

constexpr std::string_view header = "00-4bf92f3577b34da6a3ce929d0e0e4736-00f067aa0ba902b7-01";

std::string seen() {
  const auto trace = weir::current_trace();
  return trace ? trace->traceparent() : "none";
}

/// Answers with the context that it runs under, after a pause, and after asking the next in line.
struct witness {
  using protocol = weir::protocol<shop::Trace(shop::Delivery)>;
  static constexpr std::uint32_t concurrency = 8;

  weir::task<shop::Trace> on(shop::Delivery message) {
    co_await weir::sleep(message.count() * 1ms);
    if (message.note() == "throw") {
      throw std::runtime_error{"no"};
    }
    if (next) {
      co_return co_await next.ask(message);
    }
    shop::Trace answer;
    answer.set_traceparent(seen());
    answer.set_tracestate(weir::current_trace().value_or(trace_context{}).tracestate);
    co_return answer;
  }

  weir::ref<protocol> next;
};

weir::task<shop::Trace> ask_in(std::optional<trace_context> trace,
                               weir::ref<witness::protocol> actor, int pause = 0,
                               std::string note = "") {
  shop::Delivery message;
  message.set_count(pause);
  message.set_note(note);
  return weir::with_trace(std::move(trace), [=] { return actor.ask(message, 1min); });
}

TEST_CASE("a traceparent is read as the standard says") {
  CHECK(trace_context::parse(header)->traceparent() == header);
  CHECK(trace_context::parse(header, "a=1,b=2")->tracestate == "a=1,b=2");
  CHECK(trace_context::parse(header, "a=1\r\nb: 2")->tracestate.empty());
  CHECK(trace_context::parse(header, std::string(513, 'a'))->tracestate.empty());
  const std::string rest{header.substr(2)};
  CHECK(trace_context::parse("01" + rest + "-more")->traceparent() == header);
  for (const std::string& bad :
       std::vector<std::string>{"", "ff" + rest, "00" + rest + "-more", "00" + rest + '-',
                                "01" + rest + "x", std::string{header.substr(0, 54)},
                                "00-4BF92F3577B34DA6A3CE929D0E0E4736-00f067aa0ba902b7-01",
                                "00-00000000000000000000000000000000-00f067aa0ba902b7-01",
                                "00-4bf92f3577b34da6a3ce929d0e0e4736-0000000000000000-01"}) {
    CAPTURE(bad);
    CHECK(!trace_context::parse(bad));
  }
  const trace_context fresh = trace_context::start();
  CHECK(trace_context::parse(fresh.traceparent()) == fresh);
  CHECK(fresh.trace_id != trace_context::start().trace_id);
}

TEST_CASE("each request keeps its own context through interleaved handlers") {
  weir::test::explore(20, [](weir::test::world& world) {
    const auto first = world.spawn<witness>(world.spawn<witness>());
    std::vector<std::string> sent;
    std::vector<weir::task<shop::Trace>> asks;
    for (int each = 0; each < 12; ++each) {
      const auto trace = each % 3 == 0 ? std::nullopt : std::optional{trace_context::start()};
      sent.push_back(trace ? trace->traceparent() : "none");
      asks.push_back(ask_in(trace, first, each * 7 % 5));
    }
    std::vector<std::string> heard;
    for (const shop::Trace& each : world.run(weir::when_all(std::move(asks)))) {
      heard.push_back(each.traceparent());
    }
    CHECK(heard == sent);
  });
}

TEST_CASE("a context follows a tell and a launched task, but not a timer, and ends with its work") {
  weir::test::world world;
  std::map<std::string, std::string> found;
  const auto actor = world.spawn<servant>();
  weir::with_trace(trace_context::parse(header), [&] {
    actor.tell(servant::order{[&]() -> weir::task<> {
      weir::this_actor().launch([&] { found["task"] = seen(); });
      weir::this_actor().after(1s, [&] { found["timer"] = seen(); });
      co_await weir::with_trace(trace_context::start(), [] { return weir::sleep(1ms); });
      found["after another"] = seen();
    }});
  });
  actor.tell(servant::order{[&]() -> weir::task<> {
    found["next message"] = seen();
    co_return;
  }});
  world.advance(2s);
  CHECK(seen() == "none");
  CHECK(found
        == std::map<std::string, std::string>{{"task", std::string{header}},
                                              {"after another", std::string{header}},
                                              {"timer", "none"},
                                              {"next message", "none"}});
}

TEST_CASE("each handler of a sampled trace is a span, under the one that sent its message") {
  std::vector<weir::span> spans;
  weir::test::world world;
  weir::export_spans(world.root(), [&](const weir::span& each) { spans.push_back(each); });
  const auto outer =
      world.spawn<witness>({.name = "outer"}, world.spawn<witness>({.name = "inner"}));
  trace_context trace = *trace_context::parse(header);

  const std::string innermost = world.run(ask_in(trace, outer)).traceparent();
  world.settle();
  REQUIRE(spans.size() == 2);
  std::ranges::sort(spans, {}, &weir::span::actor);
  CHECK(spans[0].context.traceparent() == innermost);
  CHECK(spans[0].context.trace_id == trace.trace_id);
  CHECK(spans[0].parent_id == spans[1].context.span_id);
  CHECK(spans[1].parent_id == trace.span_id);
  CHECK(spans[1].actor == "outer");
  CHECK(spans[1].message_type == "shop::Delivery");
  CHECK(!spans[1].failure);

  trace.flags = 0;
  CHECK(world.run(ask_in(trace, outer)).traceparent() == trace.traceparent());
  CHECK(spans.size() == 2);

  CHECK_THROWS(world.run(ask_in(trace_context::start(), outer, 1, "throw")));
  weir::with_trace(trace_context::start(),
                   [&] { world.spawn<servant>().tell(std::string{"now"}); });
  world.settle();
  REQUIRE(spans.size() == 4);
  CHECK(spans[2].failure == "no");
  CHECK(spans[3].failure == "now");
}

TEST_CASE("a context crosses to another node, with its tracestate") {
  weir::system actors;
  const weir::node far{actors.root()};
  far.expose("witness", actors.spawn<witness>());
  const auto remote =
      actors.run(weir::node{actors.root()}.peer(far.address()).find<witness::protocol>("witness"));
  const std::string state = "vendor=" + std::string(200, 'x');
  const shop::Trace answer = actors.run(ask_in(trace_context::parse(header, state), remote));
  CHECK(answer.traceparent() == header);
  CHECK(answer.tracestate() == state);
  CHECK(actors.run(ask_in(std::nullopt, remote)).traceparent() == "none");
}

} // namespace
} // namespace observing
