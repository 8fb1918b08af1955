#include "subject.hpp"

#include "weir/streams/hot.hpp"

namespace weir::tck {
namespace {

/// The TCK wants every subscriber to see a whole stream, so each gets a hot stream of its own.
class submitting final : public publisher<number> {
public:
  submitting(context& parent, number count) : parent_{parent}, count_{count} {}

  void subscribe(std::shared_ptr<subscriber<number>> receiver) override {
    auto feed = std::make_unique<submission_publisher<number>>(parent_);
    feed->subscribe(std::move(receiver));
    detail::stream_host{parent_}.run(submit_all(std::move(feed), count_));
  }

private:
  static task<> submit_all(std::unique_ptr<submission_publisher<number>> feed, number count) {
    for (number each = 0; each < count && feed->subscribers() > 0; ++each) {
      co_await feed->submit(each);
    }
    feed->close();
  }

  context& parent_;
  number count_;
};

subject submission() {
  return {
      .name = "submission_publisher",
      .make_publisher = [](context& parent,
                           number count) { return std::make_shared<submitting>(parent, count); },
      .make_failed =
          [](context& parent) {
            auto feed = std::make_shared<submission_publisher<number>>(parent);
            feed->fail({errc::failed, "broken on purpose"});
            return feed;
          }};
}

numbers through_merge_hub(number count) {
  return pipeline{[count](run_scope& scope) {
    const merge_hub<number> hub;
    scope.keep(range(0, count / 2) | hub.sink());
    scope.keep(range(count / 2, count) | hub.sink());
    hub.close();
    return hub.source().open(scope);
  }};
}

/// A hub with its two ends as one object. A hub stays open for later subscribers, whereas the TCK
/// expects a processor to cancel upstream with its last, which a kill switch does here.
class hub_processor final : public processor<number, number> {
public:
  explicit hub_processor(context& parent)
      : parent_{parent}, input_{to_subscriber<number>(parent, until(stop_) | hub_.sink()).input} {}

  void on_subscribe(std::shared_ptr<subscription> given) override {
    input_->on_subscribe(std::move(given));
  }
  void on_next(number element) override { input_->on_next(element); }
  void on_error(const error& failure) override { input_->on_error(failure); }
  void on_complete() override { input_->on_complete(); }

  void subscribe(std::shared_ptr<subscriber<number>> receiver) override {
    const auto leave = on_terminate([stop = stop_, left = left_](const termination&) {
      if (--*left == 0) {
        stop.drain();
      }
    });
    ++*left_;
    to_publisher(parent_, hub_.join() | leave)->subscribe(std::move(receiver));
  }

private:
  context& parent_;
  kill_switch stop_;
  std::shared_ptr<std::atomic<int>> left_ = std::make_shared<std::atomic<int>>(0);
  broadcast_hub<number> hub_;
  std::shared_ptr<subscriber<number>> input_;
};

subject broadcasting() {
  return {.name = "broadcast_hub",
          .make_failed =
              [](context& parent) {
                auto made = std::make_shared<hub_processor>(parent);
                to_publisher(parent, broken())->subscribe(made);
                return made;
              },
          .make_processor = [](context& parent) { return std::make_shared<hub_processor>(parent); },
          .multicasts = true};
}

} // namespace

std::vector<subject> hot_subjects() {
  return {submission(), unordered(as_source("merge_hub", through_merge_hub)), broadcasting()};
}

} // namespace weir::tck
