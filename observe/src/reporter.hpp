#pragma once

#include "actor_report.hpp"
#include "bulletin.hpp"
#include "run_report.hpp"
#include "tree_report.hpp"

#include "weir/observe/options.hpp"

namespace weir::detail {

/// Looks at the system once in each interval, and posts what it sees. It lives in the observer's
/// actor.
class reporter {
public:
  reporter(context& ctx, const observe_options& options, std::shared_ptr<bulletin> board);
  reporter(const reporter&) = delete;
  reporter& operator=(const reporter&) = delete;
  ~reporter();

private:
  task<> keep_reporting();
  task<> refresh_survey(promise<void> done);
  task<> report();

  context& ctx_;
  duration interval_;
  std::shared_ptr<bulletin> board_;
  sampler samples_;
  journal* events_;
  receiver<event> subscription_; // Owns `events_`.

  std::shared_ptr<const survey> survey_ = std::make_shared<survey>();
  time_point next_survey_{}; // `never` while one is under way.

  time_point started_;
  time_point last_report_;
  std::deque<v1::Moment> history_;
  actor_report actors_;
  tree_report trees_;
  run_report runs_;
};

} // namespace weir::detail
