#include "trial.hpp"

using namespace cast;

namespace {

std::shared_ptr<gauge> offer_endless(trial& t, std::size_t padding = 0) {
  auto watched = std::make_shared<gauge>();
  t.there.node.offer("endless", counting(0, INT64_MAX, padding, watched));
  return watched;
}

numbers failing_after(std::int64_t count) {
  return counting(0, count + 1) | weir::map([count](Number each) {
           if (each.value() == count) {
             throw weir::error{errc::io, "the sensor broke"};
           }
           return each;
         });
}

weir::flow<Number, Number> only(std::size_t count) {
  return weir::take(count);
}

weir::sink<Number> gathering(values& into) {
  return weir::operation{[&into](const numbers& all) { return gather(all, into, 1s); }};
}

} // namespace

TEST_CASE("sources, flows and sinks run on another node, with their arguments") {
  on_two_nodes([](trial& t) {
    REQUIRE(t.all_of(count_on(t.far, 0)).empty());
    REQUIRE(t.all_of(count_on(t.far, 5000)) == up_to(5000));
    REQUIRE(t.all_of(scale_on(t.far, counting(1, 4), 10)) == values{10, 20, 30});
    REQUIRE(t.all_of(scale_on(t.far, count_on(t.far, 5000), 1)) == up_to(5000));
    REQUIRE(t.world.run(sum_on(t.far, counting(0, 1001))).value() == 500'500);
  });
}

TEST_CASE("a sink without a result finishes when the far one has") {
  on_two_nodes([](trial& t) {
    values got;
    t.there.node.offer("log", gathering(got));
    t.world.run(counting(0, 50) | t.far.sink<Number>("log"));
    REQUIRE(got == up_to(50));
  });
}

TEST_CASE("a packed flow or sink runs on the node that packed it") {
  on_two_nodes([](trial& t) {
    const auto flow = t.there.node.pack(only(3));
    REQUIRE(t.all_of(counting(0, 9) | t.here.node.unpack_flow<Number, Number>(flow)) == up_to(3));

    values got;
    const auto sink = t.there.node.pack(gathering(got));
    t.world.run(counting(0, 9) | t.here.node.unpack_sink<Number>(sink));
    REQUIRE(got == up_to(9));
  });
}

TEST_CASE("a stream with the wrong name, type or argument is refused") {
  on_two_nodes([](trial& t) {
    REQUIRE(CODE_OF(t.all_of(from(t.far, "nothing"))) == errc::not_found);
    REQUIRE(CODE_OF(t.all_of(from(t.far, "count"))) == errc::wrong_type);
    REQUIRE_THAT(
        failure_of([&] { t.world.run(t.far.source<Job>("count") | weir::ignore()); }).what(),
        ContainsSubstring("stream \"count\" on there:7400: it carries cast.Number, but cast.Job"));
  });
}

TEST_CASE("a stalled consumer bounds the read-ahead, in elements and in bytes") {
  const std::size_t padding = GENERATE(0U, 1U << 20U);
  on_two_nodes([&](trial& t) {
    const auto watched = offer_endless(t, padding);
    values got;
    const auto stalled = start(t.here.ctx, gather(from(t.far, "endless"), got, 1h));
    t.world.advance(1min);
    REQUIRE(got.size() == 1);
    REQUIRE(watched->made <= (padding == 0 ? 100 : 5));
    t.net.crash(t.here);
  });
}

TEST_CASE("cancellation crosses in both directions") {
  on_two_nodes([](trial& t) {
    const auto far_source = offer_endless(t);
    REQUIRE(t.all_of(from(t.far, "endless") | only(3)) == up_to(3));
    t.there.node.offer("three", only(3));
    const auto near_source = std::make_shared<gauge>();
    const numbers endless = counting(0, INT64_MAX, 0, near_source);
    REQUIRE(t.all_of(endless | t.far.flow<Number, Number>("three")) == up_to(3));
    REQUIRE(t.all_of(scale_on(t.far, endless, 1) | only(3)) == up_to(3));
    t.world.advance(100ms);
    REQUIRE(far_source->running == 0);
    REQUIRE(near_source->running == 0);
  });
}

TEST_CASE("errors cross in both directions, after the elements before them") {
  on_two_nodes([](trial& t) {
    t.there.node.offer("broken", failing_after(40));
    for (const numbers& stream : {from(t.far, "broken"), scale_on(t.far, failing_after(40), 1)}) {
      values got;
      const weir::error failure = failure_of([&] { t.world.run(gather(stream, got)); });
      REQUIRE(failure.code() == errc::io);
      REQUIRE_THAT(failure.what(), ContainsSubstring("the sensor broke"));
      REQUIRE(got == up_to(40));
    }
    REQUIRE(CODE_OF(t.world.run(sum_on(t.far, counting(-1, INT64_MAX)))) == errc::invalid_argument);
  });
}

TEST_CASE("when either node of a stream is killed, the other fails in time and frees it") {
  const bool consumer_dies = GENERATE(true, false);
  on_two_nodes([&](trial& t) {
    const auto watched = offer_endless(t);
    values got;
    auto stream = start(t.here.ctx, gather(from(t.far, "endless"), got, 1ms));
    t.world.advance(100ms);
    t.net.crash(consumer_dies ? t.here : t.there);
    t.world.advance(4s);
    REQUIRE(stream.ready());
    REQUIRE(watched->running == 0);
    if (!consumer_dies) {
      REQUIRE(CODE_OF(result_of(stream)) == errc::connection_lost);
    }
  });
}

TEST_CASE("a partition that outlasts the grace period fails both ends") {
  on_two_nodes([](trial& t) {
    const auto watched = offer_endless(t);
    values got;
    auto stream = start(t.here.ctx, gather(from(t.far, "endless"), got, 1ms));
    t.world.advance(100ms);
    t.net.partition(t.here, t.there);
    t.world.advance(10s);
    REQUIRE(stream.ready());
    REQUIRE(CODE_OF(result_of(stream)) == errc::connection_lost);
    REQUIRE(watched->running == 0);
  });
}

TEST_CASE("a seekable source goes on across a restart, and any other fails") {
  const bool crashes = GENERATE(true, false);
  on_two_nodes([&](trial& t) {
    offer_endless(t);
    values sought;
    values other;
    auto seekable = start(t.here.ctx, gather(count_on(t.far, 500), sought, 1ms));
    auto plain = start(t.here.ctx, gather(from(t.far, "endless"), other, 1ms));
    t.world.advance(100ms);
    crashes ? t.net.crash(t.there) : void(t.there.node.stop().get());
    t.world.advance(1s);
    REQUIRE(sought.size() < 500);
    t.start_there().node.offer("endless", counting(0, 1));
    result_of(seekable);
    REQUIRE(sought == up_to(500));
    REQUIRE(CODE_OF(result_of(plain)) == (crashes ? errc::interrupted : errc::stopped));
  });
}

TEST_CASE("thousands of tiny streams that end just before their node stops all complete") {
  on_two_nodes(
      [](trial& t) {
        t.net.set_delay(10ms, 10ms);
        values got;
        std::vector<weir::future<>> streams;
        for (const std::int64_t each : up_to(2000)) {
          streams.push_back(start(t.here.ctx, gather(count_on(t.far, each % 2), got)));
        }
        t.world.advance(15ms);
        REQUIRE(got.empty());
        t.there.node.stop().get();
        for (auto& each : streams) {
          result_of(each);
        }
        REQUIRE(got.size() == 1000);
      },
      {}, 1);
}

TEST_CASE("a peer at its limit of streams is refused at once, until one ends") {
  on_two_nodes(
      [](trial& t) {
        values got;
        auto slow = start(t.here.ctx, gather(count_on(t.far, 100), got, 1s));
        t.world.advance(100ms);
        REQUIRE(CODE_OF(t.all_of(count_on(t.far, 1))) == errc::limit_exceeded);
        result_of(slow);
        REQUIRE(t.all_of(count_on(t.far, 1)) == up_to(1));
      },
      {.max_streams_per_peer = 1});
}
