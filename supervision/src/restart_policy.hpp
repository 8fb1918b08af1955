#pragma once

#include "weir/actors/exit_reason.hpp"
#include "weir/supervision/options.hpp"

#include <deque>

// The rules of supervision, apart from any actor or clock.
namespace weir::detail {

/// What follows the end of an instance. It is too late to resume, so that means a restart.
inline directive after_exit(const child_options& child, const exit_reason& reason) {
  if (reason.failed()) {
    const auto rule = rule_for(child.on_error, reason.cause());
    if (rule == directive::stop || rule == directive::escalate) {
      return *rule;
    }
  }
  const bool restarts =
      child.restart == permanent || (child.restart == transient && reason.failed());
  return restarts ? directive::restart : directive::stop;
}

/// A supervisor's recent restarts.
class restart_window {
public:
  /// Counts a restart. Returns false if that passes the limit.
  bool admit(time_point now, const supervisor_options& limit) {
    if (limit.restarts == unlimited) {
      return true;
    }
    while (!recent_.empty() && now - recent_.front() > limit.within) {
      recent_.pop_front();
    }
    recent_.push_back(now);
    return recent_.size() <= limit.restarts;
  }

private:
  std::deque<time_point> recent_;
};

} // namespace weir::detail
