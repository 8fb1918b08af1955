#pragma once

#include "journal.hpp"
#include "survey.hpp"

namespace weir::detail {

/// Writes the actors' part of each report: their types, the busiest, the deepest and the stuck.
class actor_report {
public:
  explicit actor_report(duration stuck_after) noexcept : stuck_after_{stuck_after} {}

  /// `elapsed` is the time since the last call.
  void write(const survey& found, const sampler& samples, const journal& events, duration elapsed,
             v1::NodeReport& into, v1::Moment& present);

  task<> write_stuck(const survey& found, const sampler& samples, v1::NodeReport& into);

private:
  /// One call of a handler: its actor, and a number that tells it from that actor's others.
  using call_id = std::pair<const endpoint*, std::uint64_t>;

  v1::StuckHandler& note_stuck(call_id call, std::string_view message, duration length);

  duration stuck_after_;
  std::map<std::string, std::uint64_t> messages_before_;
  std::map<call_id, time_point> awaiting_since_;
  std::deque<std::pair<call_id, v1::StuckHandler>> stuck_; // Newest first.
};

} // namespace weir::detail
