#include "history.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

namespace chaos {
namespace {

using namespace std::chrono_literals;

/// The members' asks have a deadline of 10 s, and they may be frozen for 8 s.
constexpr auto longest_ask = 20s;

class checker {
public:
  void see(const entry& next) {
    switch (next.kind) {
    case entry::handled:
      handled(next);
      [[fallthrough]];
    case entry::acted:
      acted(next);
      break;
    case entry::asked:
      ++found.asks;
      open_[{next.process, next.number}] = next.time;
      break;
    case entry::answered:
    case entry::failed:
      ask_ended(next);
      break;
    case entry::killed:
    case entry::asked_to_leave:
      signalled(next);
      break;
    case entry::calm:
      calm_since_ = next.time;
      break;
    case entry::ended:
      ended(next);
    }
  }

  verdict found;

private:
  using message = std::pair<std::string, std::uint64_t>;

  struct entity_state {
    entry last_act{};
    std::map<std::string, std::uint64_t> last_from;
    const entry* orphaned_by = nullptr;
    bool answered_in_calm = false;
  };

  void require(bool holds, const entry& at, std::string_view otherwise) {
    if (!holds) {
      found.violations.push_back(fmt::format("{} (entity {}, process {}, at {} ns)", otherwise,
                                             at.entity, at.process, at.time.count()));
    }
  }

  void acted(const entry& act) {
    entry& last = entities_[act.entity].last_act;
    require(act.token >= last.token, act, "an owner acted after its successor had");
    require(act.token != last.token || act.process == last.process, act,
            "two owners had one token");
    last = act.token >= last.token ? act : last;
  }

  void handled(const entry& act) {
    entity_state& own = entities_[act.entity];
    require(act.number > own.last_from[act.sender], act, "a message came twice, or out of order");
    own.last_from[act.sender] = act.number;
    taken_.emplace(act.sender, act.number);
    if (own.orphaned_by != nullptr && own.orphaned_by->process != act.process) {
      double& longest = own.orphaned_by->kind == entry::killed ? found.failover_seconds_max
                                                               : found.handover_seconds_max;
      longest = std::max(longest,
                         std::chrono::duration<double>{act.time - own.orphaned_by->time}.count());
      own.orphaned_by = nullptr;
    }
  }

  void ask_ended(const entry& end) {
    const message which{end.process, end.number};
    const auto began = open_.extract(which);
    const bool was_handled = taken_.erase(which) > 0;
    const bool in_calm = began && began.mapped() > calm_since_;
    if (end.kind == entry::answered) {
      ++found.answers;
      require(was_handled, end, "an ask was answered but never handled");
      entities_[end.entity].answered_in_calm |= in_calm;
    } else {
      require(!in_calm, end, "an ask failed after the faults had stopped");
    }
  }

  void signalled(const entry& signal) {
    std::erase_if(open_, [&](const auto& each) { return each.first.first == signal.process; });
    gone_.insert(signal.process);
    for (auto& [id, each] : entities_) {
      if (each.last_act.process == signal.process) {
        each.orphaned_by = &signal;
      }
    }
  }

  void ended(const entry& end) {
    for (const auto& [which, began] : open_) {
      require(gone_.contains(which.first) || end.time - began < longest_ask,
              {.kind = entry::asked, .process = which.first, .time = began}, "an ask never ended");
    }
    require(!entities_.empty(), end, "no entity ever ran");
    for (const auto& [id, each] : entities_) {
      require(each.answered_in_calm, each.last_act, "an entity did not answer after the faults");
    }
  }

  std::map<std::string, entity_state> entities_;
  std::map<message, std::chrono::nanoseconds> open_;
  std::set<message> taken_;
  std::set<std::string> gone_;
  std::chrono::nanoseconds calm_since_ = std::chrono::nanoseconds::max();
};

} // namespace

std::vector<entry> read_history(const std::string& file) {
  std::vector<entry> history;
  std::ifstream in{file};
  entry next{};
  char kind = 0;
  for (std::int64_t time = 0; in >> time >> kind >> next.process >> next.entity >> next.token
                              >> next.sender >> next.number;) {
    next.kind = static_cast<entry::kind_type>(kind);
    next.time = std::chrono::nanoseconds{time};
    history.push_back(next);
  }
  if (!in.eof()) {
    throw std::runtime_error{fmt::format("{}:{} cannot be read", file, history.size() + 1)};
  }
  std::ranges::sort(history, {}, &entry::time);
  return history;
}

verdict judge(const std::vector<entry>& history) {
  checker rules;
  for (const entry& each : history) {
    rules.see(each);
    if (each.kind == entry::ended) {
      break;
    }
  }
  return rules.found;
}

} // namespace chaos
