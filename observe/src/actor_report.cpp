#include "actor_report.hpp"

#include "weir/actors/this_actor.hpp"
#include "weir/observe/detail/text.hpp"

#include <algorithm>

namespace weir::detail {
namespace {

constexpr std::size_t max_stuck = 20;

/// An actor that is suspended answers at once. One that does not is running.
constexpr std::chrono::milliseconds answer_time{100};

void write_load(const survey::ranked_actor& actor, v1::ActorLoad& into) {
  into.set_path(printable_name(actor.seen.actor.path()));
  into.set_type(printable_name(actor.seen.type->name));
  into.set_busy(actor.share.busy);
  into.set_mailbox(actor.seen.backlog);
  into.set_message(printable_name(actor.share.message));
}

/// Two classes may have one name, so each figure is added to what is there.
std::map<std::string, v1::ActorType> types_of(const survey& found, const sampler& samples,
                                              const journal& events) {
  std::map<std::string, v1::ActorType> types;
  for (const auto& [type, total] : found.types) {
    v1::ActorType& row = types[printable_name(type->name)];
    row.set_actors(row.actors() + total.actors);
    row.set_queued_messages(row.queued_messages() + total.queued);
    row.set_deepest_mailbox(std::max(row.deepest_mailbox(), total.deepest));
  }
  for (const auto& [name, count] : samples.actors().messages()) {
    v1::ActorType& row = types[printable_name(name)];
    row.set_messages(row.messages() + count);
  }
  for (const auto& [name, length] : samples.busy_time_by_type()) {
    v1::ActorType& row = types[printable_name(name)];
    row.set_busy_seconds(row.busy_seconds() + seconds_in(length));
  }
  for (const auto& [name, total] : events.totals_by_type()) {
    v1::ActorType& row = types[printable_name(name)];
    row.set_crashes(row.crashes() + total.crashes);
    row.set_restarts(row.restarts() + total.restarts);
  }
  return types;
}

} // namespace

void actor_report::write(const survey& found, const sampler& samples, const journal& events,
                         duration elapsed, v1::NodeReport& into, v1::Moment& present) {
  for (auto& [name, row] : types_of(found, samples, events)) {
    const std::uint64_t fresh =
        row.messages() - std::exchange(messages_before_[name], row.messages());
    row.set_name(name);
    row.set_messages_per_second(static_cast<double>(fresh) / seconds_in(elapsed));
    present.set_messages_per_second(present.messages_per_second() + row.messages_per_second());
    present.set_actors(present.actors() + row.actors());
    present.set_queued_messages(present.queued_messages() + row.queued_messages());
    present.set_deepest_mailbox(std::max(present.deepest_mailbox(), row.deepest_mailbox()));
    *into.add_types() = std::move(row);
  }
  for (const auto& each : found.busiest) {
    write_load(each, *into.add_busiest());
  }
  for (const auto& each : found.deepest) {
    write_load(each, *into.add_deepest());
  }
}

task<> actor_report::write_stuck(const survey& found, const sampler& samples,
                                 v1::NodeReport& into) {
  for (auto& [call, row] : stuck_) {
    row.set_ongoing(false);
  }
  for (const auto& [activity, length] : samples.calls_longer_than(stuck_after_)) {
    v1::StuckHandler& row =
        note_stuck({activity.actor, activity.progress}, activity.message, length);
    // The thread's pointer to its actor cannot be followed, so the survey has to have met it.
    const auto met = std::ranges::find(found.busiest, activity.actor, [](const auto& each) {
      return &std::as_const(each.seen.actor.endpoint());
    });
    if (met != found.busiest.end()) {
      row.set_path(printable_name(met->seen.actor.path()));
    } else if (row.path().empty() && activity.type != nullptr) {
      row.set_path(printable_name(activity.type->name));
    }
  }

  const auto before = std::exchange(awaiting_since_, {});
  const time_point give_up = now() + answer_time;
  std::vector<std::pair<any_ref, try_future<std::optional<awaiting_handler>>>> asked;
  for (const auto& [seen, share] : found.deepest) {
    if (seen.awaiting) {
      asked.emplace_back(seen.actor, handler_of(seen.actor.endpoint()).until(give_up).as_result());
    }
  }
  for (auto& [actor, answer] : asked) {
    if (const auto handler = (co_await std::move(answer)).value_or(std::nullopt)) {
      const call_id call{&actor.endpoint(), handler->number};
      const time_point since = awaiting_since_[call] =
          before.contains(call) ? before.at(call) : now();
      if (now() - since > stuck_after_) {
        v1::StuckHandler& row = note_stuck(call, handler->message, now() - since);
        row.set_path(printable_name(actor.path()));
        row.set_awaiting(true);
      }
    }
  }
  for (const auto& [call, row] : stuck_) {
    *into.add_stuck() = row;
  }
}

v1::StuckHandler& actor_report::note_stuck(call_id call, std::string_view message,
                                           duration length) {
  auto known = std::ranges::find(stuck_, call, [](const auto& each) { return each.first; });
  if (known == stuck_.end()) {
    stuck_.resize(std::min(stuck_.size(), max_stuck - 1));
    known = stuck_.insert(stuck_.begin(), {call, {}});
  }
  known->second.set_message(printable_name(message));
  known->second.set_seconds(seconds_in(length));
  known->second.set_ongoing(true);
  return known->second;
}

} // namespace weir::detail
