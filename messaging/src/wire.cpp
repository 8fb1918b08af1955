#include "app_core.hpp"

#include <fmt/core.h>

#include <set>

namespace weir::messaging::detail {
namespace {

struct usage {
  std::size_t readers = 0;
  std::size_t writers = 0;
  bool takes_dead_letters = false;
};

/// By name, so that a handler of the wrong type does not also leave its channel unconnected.
std::map<std::string, usage> usage_in(const app_core& app) {
  std::map<std::string, usage> all;
  for (const part& each : app.parts) {
    if (each.in != nullptr) {
      ++all[each.in->name].readers;
    }
    if (each.out != nullptr) {
      ++all[each.out->name].writers;
    }
  }
  for (const auto& [name, each] : app.channels) {
    if (each.dead_letters != nullptr) {
      all[each.dead_letters->name].takes_dead_letters = true;
    }
  }
  return all;
}

std::vector<std::string> problems_of(const channel& of, usage used, wiring_choices chosen) {
  std::vector<std::string> problems;
  if (!of.bound && chosen.connector_known) {
    if (used.readers == 0) {
      problems.emplace_back("nothing reads it; give it a handler or a connector");
    }
    if (used.writers == 0 && !used.takes_dead_letters) {
      problems.emplace_back("nothing writes to it; give it a producer or a connector");
    }
  }
  if (used.readers > 1 && !chosen.broadcast) {
    problems.push_back(fmt::format("{} handlers read it; set broadcast = true", used.readers));
  }
  if (used.writers > 1 && !chosen.merge) {
    problems.push_back(fmt::format("{} handlers write to it; set merge = true", used.writers));
  }
  return problems;
}

void join_to_channels(part& each) {
  const auto writes = [&](channel& to, fanout& side, channel* fed_by) {
    each.writes.push_back(&side);
    side.join();
    if (fed_by != nullptr) {
      to.fed_by.push_back(fed_by);
    }
  };
  if (each.out != nullptr) {
    writes(*each.out, each.is_connector ? each.out->to_readers : each.out->entry(), each.in);
  }
  if (each.in != nullptr) {
    each.from->capacity = each.in->capacity;
  }
  if (channel* dead = each.home().dead_letters; dead != nullptr && each.in != nullptr) {
    writes(*dead, dead->entry(), &each.home());
  }
}

/// A loop of bounded buffers can fill and stand still. A broker in it takes up the slack.
bool feeds(const channel& from, const channel& to, std::set<const channel*>& seen) {
  return !to.bound && std::ranges::any_of(to.fed_by, [&](const channel* each) {
    return each == &from || (seen.insert(each).second && feeds(from, *each, seen));
  });
}

} // namespace

void wire(app_core& app, const std::map<std::string, wiring_choices>& choices) {
  const auto note = [&](const std::string& name, std::string_view problem) {
    std::string line = fmt::format("channel \"{}\": {}", name, problem);
    if (app.problems.empty() || app.problems.back() != line) {
      app.problems.push_back(std::move(line));
    }
  };
  for (const auto& [name, used] : usage_in(app)) {
    channel& each = app.channels.at(name);
    for (const std::string& problem : problems_of(each, used, choices.at(name))) {
      note(name, problem);
    }
    for (const auto& [needed, add] :
         {std::pair{used.readers > 0, &add_incoming},
          std::pair{used.writers > 0 || used.takes_dead_letters, &add_outgoing}}) {
      if (needed && each.bound && each.type.is_encodable) {
        if (const auto failure = weir::detail::guarded([&] { add(app, each); })) {
          note(name, failure->what());
        }
      }
    }
  }
  std::ranges::for_each(app.parts, join_to_channels);
  for (const auto& [name, each] : app.channels) {
    if (std::set<const channel*> seen; each.dead_letters == &each || feeds(each, each, seen)) {
      note(name, "it feeds itself, which could stall for good");
    }
  }
}

} // namespace weir::messaging::detail
