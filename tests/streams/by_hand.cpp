#include "common.hpp"

TEST_CASE("a stream_writer gives its sink each element in order, at the sink's pace") {
  world actors{GENERATE(1U, 2U, 3U)};
  ints seen;
  actors.run([&](weir::context&) -> weir::task<> {
    const weir::stream_writer<std::unique_ptr<int>> writer{
        weir::for_each([&](std::unique_ptr<int> each) -> weir::task<> {
          co_await weir::sleep(1s);
          seen.push_back(*each);
        })};
    co_await writer.write(std::make_unique<int>(1));
    co_await weir::sleep(1ms); // The sink takes that one alone, so the line is empty.
    for (int each = 2; each <= 257; ++each) {
      co_await writer.write(std::make_unique<int>(each));
    }
    CHECK(actors.elapsed() == 1ms);
    static_cast<void>(writer.write(std::make_unique<int>(-1))); // Cancelled as it waits.
    co_await writer.write(std::make_unique<int>(258));
    CHECK(actors.elapsed() == 1s);
    co_await writer.close();
    CHECK(seen == from_to(1, 258));
  });
}

TEST_CASE("a stream_writer says how its sink ended") {
  world actors;
  actors.run([](weir::context&) -> weir::task<> {
    const weir::stream_writer<int> failing{
        weir::for_each([](int) { throw weir::error{weir::errc::io, "boom"}; })};
    co_await failing.write(1);
    co_await weir::sleep(1s);
    const auto refused = co_await failing.write(2).as_result();
    const auto closed = co_await failing.close().as_result();
    CHECK((!refused && refused.error().code() == weir::errc::io));
    CHECK((!closed && closed.error().code() == weir::errc::io));

    const weir::stream_writer<int> satisfied{weir::first()};
    co_await satisfied.write(1);
    co_await weir::sleep(1s);
    const auto surplus = co_await satisfied.write(2).as_result();
    CHECK((!surplus && surplus.error().code() == weir::errc::stopped));
    co_await satisfied.close();
  });
}

TEST_CASE("a stream_writer that is dropped unclosed cancels its sink") {
  world actors;
  bool cancelled = false;
  actors.run([&](weir::context&) -> weir::task<> {
    const weir::stream_writer<int> writer{
        weir::on_terminate([&](const weir::termination& end) { cancelled = end.cancelled; })
        | weir::ignore()};
    co_await writer.write(1);
    co_await weir::sleep(1s);
  });
  actors.settle();
  CHECK(cancelled);
}

TEST_CASE("a stream_writer that outlives the actor that made it fails, and does not hang") {
  using writer = std::optional<weir::stream_writer<int>>;
  struct maker {
    using protocol = weir::protocol<>;
    explicit maker(writer* made) { made->emplace(weir::ignore()); }
  };
  world actors;
  writer orphan;
  const auto parent = actors.spawn<maker>(&orphan);
  parent.stop();
  parent.stopped().get();
  CHECK_THROWS_WITH(actors.run(orphan.value().write(1)),
                    Catch::Matchers::ContainsSubstring("its sink had ended"));
}

TEST_CASE("a stop token drains a stream, whether it is requested before or during the run") {
  std::stop_source stop;
  const auto stop_at_ten = [&](int each) { static_cast<void>(each == 10 && stop.request_stop()); };
  const weir::source<int> numbers =
      at_times({0, 10, 20}) | weir::until(stop.get_token()) | weir::peek(stop_at_ten);
  CHECK(record(numbers).values == ints{0, 10});
  CHECK(record(at_times({0}) | weir::until(stop.get_token())).values.empty());
}
