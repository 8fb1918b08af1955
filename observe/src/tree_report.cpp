#include "tree_report.hpp"

#include "weir/actors/this_actor.hpp"
#include "weir/observe/detail/text.hpp"

#include <set>

namespace weir::detail {
namespace {

constexpr std::size_t children_listed = 50;
constexpr int max_rows = 1000;
constexpr int max_concerns = 10;
constexpr std::size_t max_given_up = 100;
constexpr std::chrono::seconds answer_time{1};

constexpr std::array strategy_names{"one_for_one", "one_for_all", "rest_for_one", "dynamic"};
constexpr std::array state_names{"running", "waiting", "stopped"};

void add_concern(v1::NodeReport& report, const std::string& why) {
  report.set_ready(false);
  if (report.concerns_size() < max_concerns) {
    report.add_concerns(why);
  }
}

/// Turns the supervisors' answers into rows.
class tree_writer {
public:
  tree_writer(const std::vector<sighting>& supervisors,
              std::map<const endpoint*, supervisor_reading> readings, v1::NodeReport& into)
      : readings_{std::move(readings)}, report_{into} {
    std::set<const endpoint*> supervised;
    for (const auto& [supervisor, reading] : readings_) {
      for (const child_reading& each : reading.listed) {
        supervised.insert(&each.status.actor.endpoint());
      }
    }
    // The top of a tree goes under the actor that owns it, if that is in a tree itself.
    for (const sighting& each : supervisors) {
      if (readings_.contains(&each.actor.endpoint())
          && !supervised.contains(&each.actor.endpoint())) {
        tops_by_owner_[supervised.contains(each.parent) ? each.parent : nullptr].push_back(each);
      }
    }
  }

  void write_tops(const endpoint* owner, std::uint32_t depth) {
    for (const sighting& top : tops_by_owner_[owner]) {
      write({{top.actor.path(), top.actor, child_state::running, 0, {}}, top.type, false}, depth,
            false);
    }
  }

private:
  void write(const child_reading& child, std::uint32_t depth, bool is_needed) {
    const child_status& status = child.status;
    const endpoint& actor = status.actor.endpoint();
    v1::TreeRow unlisted;
    v1::TreeRow& row = report_.tree_size() < max_rows ? *report_.add_tree() : unlisted;
    row.set_depth(depth);
    row.set_path(printable_name(actor.path()));
    row.set_name(status.name.empty() ? row.path() : printable(status.name));
    row.set_type(printable_name(child.type->name));
    row.set_state(child.starting ? "starting"
                                 : state_names.at(static_cast<std::size_t>(status.state)));
    row.set_restarts(status.restarts);
    row.set_last_error(status.last_exit.failed() ? printable(status.last_exit.cause().what()) : "");
    row.set_mailbox(actor.backlog());
    if (is_needed && (child.starting || status.state == child_state::waiting)) {
      add_concern(report_, row.path() + (child.starting ? " is starting" : " is waiting to start"));
    }
    if (const auto found = readings_.find(&actor); found != readings_.end()) {
      write_children(found->second, row);
    } else if (!is_supervisor(*child.type)) {
      write_tops(&actor, depth + 1);
    }
  }

  void write_children(const supervisor_reading& supervisor, v1::TreeRow& row) {
    row.set_strategy(strategy_names.at(static_cast<std::size_t>(supervisor.restarts)));
    row.set_unlisted_children(supervisor.children + supervisor.declared - supervisor.listed.size());
    // The children of a dynamic supervisor come and go, and the node is no less ready for that.
    const bool needs_all = supervisor.restarts != dynamic;
    if (needs_all && supervisor.declared > 0) {
      add_concern(report_, row.path() + " has children to start");
    }
    for (const child_reading& each : supervisor.listed) {
      write(each, row.depth() + 1, needs_all);
    }
  }

  std::map<const endpoint*, supervisor_reading> readings_;
  std::map<const endpoint*, std::vector<sighting>> tops_by_owner_;
  v1::NodeReport& report_;
};

} // namespace

tree_report::tree_report(context& inside)
    : ends_{inside, [this](const any_ref& top, const exit_reason& reason) {
              const std::scoped_lock lock{mutex_};
              given_up_.erase(top.path());
              if (reason.failed() && given_up_.size() < max_given_up) {
                given_up_[top.path()] = {top, printable(reason.cause().what())};
              }
            }} {
}

task<> tree_report::write(std::vector<sighting> supervisors, v1::NodeReport& into) {
  const time_point give_up = now() + answer_time;
  std::vector<std::pair<const endpoint*, try_future<supervisor_reading>>> asked;
  asked.reserve(supervisors.size());
  for (const sighting& each : supervisors) {
    asked.emplace_back(&each.actor.endpoint(),
                       read_supervisor(each.actor, children_listed).until(give_up).as_result());
  }
  std::map<const endpoint*, supervisor_reading> readings;
  for (auto& [supervisor, answer] : asked) {
    if (auto reading = co_await std::move(answer)) {
      readings.emplace(supervisor, std::move(*reading));
    }
  }
  into.set_healthy(true);
  into.set_ready(true);
  check_tops(supervisors, into);
  for (const sighting& each : supervisors) {
    if (each.parent == nullptr && each.actor.endpoint().alive()
        && !readings.contains(&each.actor.endpoint())) {
      add_concern(into, printable_name(each.actor.path()) + " did not answer");
    }
  }
  tree_writer{supervisors, std::move(readings), into}.write_tops(nullptr, 0);
}

void tree_report::check_tops(const std::vector<sighting>& supervisors, v1::NodeReport& into) {
  const std::scoped_lock lock{mutex_};
  for (const sighting& each : supervisors) {
    if (const auto earlier = given_up_.find(each.actor.path()); earlier != given_up_.end()
                                                                && earlier->second.top != each.actor
                                                                && each.actor.endpoint().alive()) {
      given_up_.erase(earlier);
    }
  }
  for (const auto& [path, end] : given_up_) {
    into.set_healthy(false);
    add_concern(into, end.why);
  }
}

} // namespace weir::detail
