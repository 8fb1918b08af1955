#include "cast.hpp"

#include "weir/streams/hop.hpp"

#include <numeric>

namespace cast {
namespace {

weir::task<> pause_for(weir::duration length) {
  if (length > weir::duration::zero()) {
    co_await weir::sleep(length);
  }
}

} // namespace

Number number(std::int64_t value, std::size_t padding) {
  Number made;
  made.set_value(value);
  made.mutable_padding()->resize(padding);
  return made;
}

Job job(std::chrono::milliseconds length, bool fails, std::size_t reply_bytes) {
  Job made;
  made.set_milliseconds(length.count());
  made.set_fails(fails);
  made.set_reply_bytes(reply_bytes);
  return made;
}

Order order(const weir::v1::ActorRef& to, std::int64_t count, bool then_stop) {
  Order made;
  *made.mutable_to() = to;
  made.set_count(count);
  made.set_then_stop(then_stop);
  return made;
}

values up_to(std::int64_t count) {
  values all(static_cast<std::size_t>(count));
  std::iota(all.begin(), all.end(), 0);
  return all;
}

// Whatever a message asks for is capped, since the fuzzer asks for anything.
weir::task<Number> clerk::on(Job given) {
  co_await pause_for(1ms * std::clamp<std::int64_t>(given.milliseconds(), 0, 1'000'000));
  if (given.fails()) {
    throw std::runtime_error{"the job failed"};
  }
  co_return number(given.milliseconds(), std::min<std::size_t>(given.reply_bytes(), 100'000));
}

void clerk::on(const TimeLeft& /*question*/, weir::promise<Number> milliseconds) {
  milliseconds.set(number((milliseconds.deadline() - weir::now()) / 1ms));
}

weir::task<> clerk::on(Order given) {
  const auto to = home_.unpack<weir::protocol<void(Number)>>(given.to());
  for (const std::int64_t each : up_to(std::clamp<std::int64_t>(given.count(), 0, 12'000))) {
    to.tell(number(each));
  }
  if (given.has_stream()) {
    values streamed;
    co_await gather(home_.unpack_source<Number>(given.stream()), streamed);
    for (const std::int64_t each : streamed) {
      to.tell(number(each));
    }
  }
  if (given.then_stop()) {
    ctx_.stop();
  }
}

clerk_ref hire(weir::context& parent, const weir::node& home) {
  return parent.spawn<clerk>(home);
}

numbers counting(std::int64_t first, std::int64_t last, std::size_t padding,
                 std::shared_ptr<gauge> watched) {
  return weir::defer([=] {
    ++watched->running;
    const std::shared_ptr<gauge> run{watched.get(), [watched](gauge*) { --watched->running; }};
    return weir::range(first, last) | weir::map([run, padding](std::int64_t each) {
             ++run->made;
             return number(each, padding);
           });
  });
}

void offer_all(const weir::node& node) {
  node.offer("count",
             [](const weir::stream_request<Number>& request) {
               return counting(static_cast<std::int64_t>(request.position),
                               std::min<std::int64_t>(request.argument.value(), 20'000));
             },
             {.seekable = true});
  node.offer("scale", [](const weir::stream_request<Number>& request) {
    return weir::flow<Number, Number>{
        weir::map([factor = request.argument.value() % 1000](const Number& each) {
          return number(each.value() % 1'000'000 * factor);
        })};
  });
  node.offer<Number>("sum", weir::fold(Number{}, [](Number& total, const Number& each) {
                       if (each.value() < 0) {
                         throw weir::error{weir::errc::invalid_argument, "a negative number"};
                       }
                       total.set_value(total.value() + each.value() % 1'000'000);
                     }));
  node.offer_actor<clerk>("clerk", node);
}

weir::task<> gather(numbers stream, values& into, weir::duration pause) {
  return std::move(stream) | weir::for_each([&into, pause](const Number& each) {
           into.push_back(each.value());
           return pause_for(pause);
         });
}

numbers from(const weir::peer& host, const std::string& name) {
  return host.source<Number>(name);
}

numbers count_on(const weir::peer& host, std::int64_t count) {
  return host.source<Number>("count", number(count));
}

numbers scale_on(const weir::peer& host, const numbers& input, std::int64_t factor) {
  return input | host.flow<Number, Number>("scale", number(factor));
}

weir::task<Number> sum_on(const weir::peer& host, const numbers& input) {
  return input | host.sink<Number, Number>("sum");
}

weir::future<> start(weir::context& owner, weir::task<> work) {
  auto [done, outcome] = weir::detail::make_promise_at<void>(owner.self().endpoint());
  weir::detail::spawn_task(owner, weir::detail::fulfil_later(std::move(done), std::move(work)));
  return std::move(outcome);
}

} // namespace cast
