#include "workloads.hpp"

#include "weir/supervision.hpp"

namespace bench {
namespace {

using numbers = weir::receiver<number>;

class skynet_node {
public:
  using protocol = weir::protocol<void(number)>;

  skynet_node(weir::context& ctx, numbers parent, number first, number leaves)
      : ctx_{ctx}, parent_{std::move(parent)}, first_{first}, leaves_{leaves} {}

  void on_start() {
    if (leaves_ == 1) {
      finish(first_);
      return;
    }
    const number share = leaves_ / fan_out;
    for (number child = 0; child < fan_out; ++child) {
      ctx_.spawn<skynet_node>(ctx_.self(this), first_ + child * share, share);
    }
  }

  void on(number part) {
    sum_ += part;
    if (++answers_ == fan_out) {
      finish(sum_);
    }
  }

private:
  static constexpr number fan_out = 10;

  void finish(number sum) {
    parent_.tell(sum);
    ctx_.stop();
  }

  weir::context& ctx_;
  numbers parent_;
  number first_;
  number leaves_;
  number sum_ = 0;
  number answers_ = 0;
};

struct fail {};
struct started {};

struct fragile {
  using protocol = weir::protocol<void(fail)>;

  explicit fragile(const weir::receiver<started>& driver) { driver.tell(started{}); }
  static void on(fail) { throw std::runtime_error{"told to fail"}; }
};

/// Crashes its child each time that the child has started, and then takes a new supervisor.
class crasher {
public:
  using protocol = weir::protocol<void(started)>;
  static constexpr std::uint32_t restarts_each = 50;

  crasher(weir::context& ctx, number supervisors, weir::promise<number> starts)
      : ctx_{ctx}, left_{supervisors}, total_{std::move(starts)} {}

  weir::future<> on_start() { return start_tree(); }

  void on(started) {
    ++starts_ % (restarts_each + 1) != 0 ? child_.tell(fail{}) : ctx_.launch(next_tree());
  }

private:
  weir::task<> next_tree() {
    co_await tree_->stop();
    if (--left_ > 0) {
      co_await start_tree();
    } else {
      total_.set(starts_);
    }
  }

  weir::future<> start_tree() {
    tree_.emplace(ctx_, weir::one_for_one, weir::supervisor_options{.restarts = restarts_each});
    child_ = tree_->child<fragile>("child", ctx_.self(this));
    return tree_->start();
  }

  weir::context& ctx_;
  number left_;
  number starts_ = 0;
  weir::promise<number> total_;
  std::optional<weir::supervisor> tree_;
  weir::ref<fragile::protocol> child_;
};

struct holder {
  using protocol = weir::protocol<void(numbers)>;

  explicit holder(number value) : held{value} {}
  void on(const numbers& report) const { report.tell(held); }

  number held;
};

} // namespace

double skynet(number size) {
  weir::system actors;
  auto [total, reported] = weir::make_promise<number>();
  const stopwatch watch;
  actors.spawn<skynet_node>(actors.spawn<adder>(number{1}, std::move(total)), number{0}, size);
  check("the sum", reported.get(), sum_below(size));
  return watch.per_second((10 * size - 1) / 9);
}

double restart(number size) {
  weir::system actors{{.log_events_per_second = 0}};
  const number supervisors = size / crasher::restarts_each;
  auto [total, reported] = weir::make_promise<number>();
  const stopwatch watch;
  actors.spawn<crasher>(supervisors, std::move(total));
  check("the starts", reported.get(), supervisors * (crasher::restarts_each + 1));
  return watch.per_second(size);
}

double idle(number size) {
  weir::system actors;
  const double before = resident_bytes();
  std::vector<weir::ref<holder::protocol>> holders;
  holders.reserve(size);
  while (holders.size() < size) {
    holders.push_back(actors.spawn<holder>(holders.size()));
  }
  const double grown = resident_bytes() - before;

  auto [total, reported] = weir::make_promise<number>();
  const numbers report = actors.spawn<adder>(size, std::move(total));
  for (const auto& each : holders) {
    each.tell(report);
  }
  check("the sum", reported.get(), sum_below(size));
  return grown / static_cast<double>(size);
}

} // namespace bench
