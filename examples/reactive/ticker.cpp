// A thread publishes prices. A hand-written subscriber and a pipeline each read them at their own
// pace.

#include "weir/streams.hpp"
#include "weir/streams/hot.hpp"
#include "weir/streams/reactive.hpp"

#include <iostream>

namespace {

// [subscriber]
class three_at_a_time final : public weir::subscriber<int> {
public:
  explicit three_at_a_time(weir::promise<int> total) : done_{std::move(total)} {}

  void on_subscribe(std::shared_ptr<weir::subscription> given) override {
    subscription_ = std::move(given);
    subscription_->request(3);
  }

  void on_next(int price) override {
    total_ += price;
    if (++seen_ == 15) {
      subscription_->cancel();
      done_.set(total_);
    } else if (seen_ % 3 == 0) {
      subscription_->request(3);
    }
  }

  void on_error(const weir::error& failure) override { done_.fail(failure); }
  void on_complete() override { done_.set(total_); }

private:
  std::shared_ptr<weir::subscription> subscription_;
  weir::promise<int> done_;
  int seen_ = 0;
  int total_ = 0;
};
// [/subscriber]

} // namespace

int main() {
  // [submit]
  weir::system actors;
  weir::submission_publisher<int> prices{actors.root(), {.elements = 4, .replay = 1}};

  auto [done, total] = weir::make_promise<int>();
  prices.subscribe(std::make_shared<three_at_a_time>(std::move(done)));

  auto [counter, count] = weir::to_subscriber<int>(actors.root(), weir::count());
  prices.subscribe(counter);

  for (int price = 1; price <= 20; ++price) {
    prices.submit(price).get(); // Waits while either subscriber is 4 behind.
  }
  prices.close();
  const int latest = *actors.run(prices.source() | weir::last()); // Late, so it gets the replay.
  // [/submit]

  std::cout << "the first 15 of " << count.get() << " prices add up to " << total.get()
            << ", and the latest is " << latest << '\n';
}
