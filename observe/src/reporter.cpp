#include "reporter.hpp"

#include "stream_graph.hpp"

#include "weir/actors/this_actor.hpp"
#include "weir/actors/topic.hpp"
#include "weir/observe/detail/text.hpp"

namespace weir::detail {
namespace {

constexpr std::size_t moments_kept = 120;

/// A survey is followed by so many times its cost in rest, which keeps it to 2% of a core.
constexpr int rest_after_survey = 50;

double elements_per_second(const v1::NodeReport& node) {
  v1::Report alone;
  *alone.add_nodes()->mutable_runs() = node.runs();
  join_streams(alone);
  double total = 0;
  for (const v1::StreamGraph& stream : alone.streams()) {
    double fastest = 0;
    for (const v1::StreamStage& each : stream.stages()) {
      fastest = std::max(fastest, each.elements_per_second());
    }
    total += fastest;
  }
  return total;
}

} // namespace

reporter::reporter(context& ctx, const observe_options& options, std::shared_ptr<bulletin> board)
    : ctx_{ctx}, interval_{options.interval}, board_{std::move(board)},
      samples_{ctx, options.interval}, events_{new journal{ctx}},
      subscription_{endpoint_ptr{events_}}, started_{now()}, last_report_{started_},
      actors_{options.stuck_after}, trees_{ctx} {
  ctx.events().subscribe(subscription_);
  ctx.launch(keep_reporting());
}

reporter::~reporter() {
  ctx_.events().unsubscribe(subscription_);
}

task<> reporter::keep_reporting() {
  // The first look waits a little for the trees that the program starts after its observer.
  for (duration wait = interval_ / 4;; wait = interval_) {
    co_await sleep(wait);
    if (now() >= next_survey_) {
      auto [done, surveyed] = make_promise<>();
      next_survey_ = never;
      ctx_.launch(refresh_survey(std::move(done)));
      // A long survey goes on beside the reports, which use the one before it.
      const time_point give_up = survey_->types.empty() ? never : now() + interval_ / 4;
      static_cast<void>(co_await std::move(surveyed).until(give_up).as_result());
    }
    co_await report();
  }
}

task<> reporter::refresh_survey(promise<void> done) {
  survey_ = std::make_shared<survey>(co_await take_survey(ctx_, samples_.take_shares()));
  next_survey_ = now() + rest_after_survey * survey_->cost;
  done.set();
}

task<> reporter::report() {
  const std::shared_ptr<const survey> found = survey_;
  const time_point moment = now();
  const duration elapsed = moment - std::exchange(last_report_, moment);
  v1::NodeReport report;
  v1::Moment present;
  actors_.write(*found, samples_, *events_, elapsed, report, present);
  runs_.write(samples_.streams().read(), elapsed, report);
  co_await actors_.write_stuck(*found, samples_, report);
  co_await trees_.write(found->supervisors, report);
  events_->write(report);
  report.set_dead_letters(samples_.actors().dead_letters());
  report.set_uptime_seconds(seconds_in(moment - started_));

  present.set_unix_seconds(unix_seconds());
  present.set_elements_per_second(elements_per_second(report));
  history_.push_back(std::move(present));
  if (history_.size() > moments_kept) {
    history_.pop_front();
  }
  report.mutable_history()->Add(history_.begin(), history_.end());
  board_->post(std::move(report));
}

} // namespace weir::detail
