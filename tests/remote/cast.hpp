#pragma once

#include "weir/remote.hpp"
#include "weir/testkit/world.hpp"

#include <cast.pb.h>

// The actors and streams that the tests of nodes, and the fuzzer, have in common.
namespace cast {

using namespace std::chrono_literals;

using values = std::vector<std::int64_t>;
using numbers = weir::source<Number>;

Number number(std::int64_t value, std::size_t padding = 0);
Job job(std::chrono::milliseconds length, bool fails = false, std::size_t reply_bytes = 0);
Order order(const weir::v1::ActorRef& to, std::int64_t count, bool then_stop = false);

/// 0, 1 and so on, `count` of them.
values up_to(std::int64_t count);

/// Remembers the numbers that it is told. A job keeps it from its mailbox meanwhile.
class clerk {
public:
  using protocol =
      weir::protocol<void(Number), Numbers(Recall), Number(Job), Number(TimeLeft), void(Order)>;

  clerk(weir::context& ctx, weir::node home) : ctx_{ctx}, home_{std::move(home)} {}

  void on(const Number& told) { seen_.add_values(told.value()); }
  Numbers on(const Recall& /*question*/) { return seen_; }
  weir::task<Number> on(Job given);
  void on(const TimeLeft& question, weir::promise<Number> milliseconds);
  weir::task<> on(Order given);

private:
  weir::context& ctx_;
  weir::node home_;
  Numbers seen_;
};

using clerk_ref = weir::ref<clerk::protocol>;

clerk_ref hire(weir::context& parent, const weir::node& home);

/// What a source has done, over all its runs.
struct gauge {
  std::int64_t made = 0;
  int running = 0;
};

/// The numbers from `first` up to `last`.
numbers counting(std::int64_t first, std::int64_t last, std::size_t padding = 0,
                 std::shared_ptr<gauge> watched = std::make_shared<gauge>());

/// Offers the seekable source "count" and the flow "scale", whose argument is a `Number`; the sink
/// "sum", which refuses a negative number; and the factory "clerk".
void offer_all(const weir::node& node);

/// Appends each element to `into`, and then waits for `pause`.
weir::task<> gather(numbers stream, values& into, weir::duration pause = {});

numbers from(const weir::peer& host, const std::string& name);
numbers count_on(const weir::peer& host, std::int64_t count);
numbers scale_on(const weir::peer& host, const numbers& input, std::int64_t factor);
weir::task<Number> sum_on(const weir::peer& host, const numbers& input);

/// Runs `work` in a child of `owner` while the test goes on.
weir::future<> start(weir::context& owner, weir::task<> work);

} // namespace cast
