#include "report.hpp"
#include "views.hpp"

#include <set>
#include <thread>

// The views of how one node is doing.
namespace weir::tool {
namespace {

std::string stuck_line(const v1::StuckHandler& stuck) {
  return fmt::format("{} {} {}{}{} for {:.1f}s", stuck.path(), stuck.ongoing() ? "has been" : "was",
                     stuck.awaiting() ? "awaiting" : "holding a thread",
                     stuck.message().empty() ? "" : " in ", stuck.message(), stuck.seconds());
}

std::string actor_table(const v1::NodeReport& node) {
  table actors{{"ACTOR", "TYPE", "BUSY", ">MAILBOX", "HANDLING"}};
  std::set<std::string> shown;
  for (const auto* ranking : {&node.busiest(), &node.deepest()}) {
    for (const v1::ActorLoad& each : *ranking) {
      if (shown.insert(each.path()).second) {
        actors.add({each.path(),
                    {each.type(), tone::faint},
                    gauge(each.busy()),
                    to_string(each.mailbox()),
                    each.message()});
      }
    }
  }
  return actors.text();
}

std::string type_table(const v1::NodeReport& node) {
  constexpr std::size_t most = 10;
  std::vector<v1::ActorType> ranked{node.types().begin(), node.types().end()};
  std::ranges::sort(ranked, std::greater{}, &v1::ActorType::messages_per_second);
  ranked.resize(std::min(ranked.size(), most));
  table types{{"TYPE", ">ACTORS", ">MESSAGES/S", ">QUEUED", ">CRASHES"}};
  for (const v1::ActorType& each : ranked) {
    types.add({each.name(), to_string(each.actors()), brief(each.messages_per_second()),
               to_string(each.queued_messages()), to_string(each.crashes())});
  }
  return types.text();
}

} // namespace

void show_status(const connection& node, bool as_json) {
  v1::NodeReport own = inspect(node, false).nodes(0);
  if (as_json) {
    own.mutable_history()->DeleteSubrange(0, std::max(own.history_size() - 1, 0));
    own.clear_runs();
    fmt::print("{}\n", detail::to_json(own, true));
    return;
  }
  table lines;
  const auto add = [&](const char* label, const cell& value) {
    if (!value.text.empty()) {
      lines.add({{label, tone::faint}, value});
    }
  };
  const v1::Moment& figures = present(own);
  add("node", {own.address(), tone::strong});
  add("state", health_of(own));
  for (const std::string& each : own.concerns()) {
    add("because", {each, tone::warning});
  }
  add("up", fmt::format("{:.0f}s", own.uptime_seconds()));
  add("actors", to_string(figures.actors()));
  add("messages", fmt::format("{}/s, {} queued, {} in the deepest mailbox",
                              brief(figures.messages_per_second()), figures.queued_messages(),
                              figures.deepest_mailbox()));
  add("exposes", listed(own.exposed()));
  add("offers", listed(own.offered()));
  for (const v1::PeerLink& each : own.peers()) {
    add("peer", fmt::format("{}, {} bytes unsent", each.address(), each.unsent_bytes()));
  }
  add("dead letters", to_string(own.dead_letters()));
  for (const v1::DeadLetters& each : own.dead_letter_kinds()) {
    add("", fmt::format("{} × {} ({}), last for {}", each.count(), each.message(), each.reason(),
                        each.last_recipient()));
  }
  for (const v1::StuckHandler& each : own.stuck()) {
    add("stuck", {stuck_line(each), each.ongoing() ? tone::bad : tone::plain});
  }
  for (int each = 0; each < std::min(own.incidents_size(), 5); ++each) {
    add(each == 0 ? "lately" : "", own.incidents(each).text());
  }
  fmt::print("{}", lines.text());
}

void show_top(const connection& node, bool as_json, std::uint64_t times) {
  for (std::uint64_t each = 0; each < times; ++each) {
    std::this_thread::sleep_for(std::chrono::seconds{each > 0 ? 1 : 0});
    const v1::NodeReport own = inspect(node, false).nodes(0);
    const v1::Moment& figures = present(own);
    if (as_json) {
      fmt::print("{{\"totals\":{},\"busiest\":{},\"deepest\":{},\"types\":{}}}\n",
                 detail::to_json(figures, true), json_list(own.busiest()), json_list(own.deepest()),
                 json_list(own.types()));
    } else {
      const char* fresh_page = output_is_terminal() && times > 1 ? "\x1b[H\x1b[2J"
                               : each > 0                        ? "\n"
                                                                 : "";
      fmt::print("{}{}  {}  {} actors  {} messages/s  {} queued\n\n{}\n{}", fresh_page,
                 cell{own.address(), tone::strong}.shown(), health_of(own).shown(),
                 figures.actors(), brief(figures.messages_per_second()), figures.queued_messages(),
                 actor_table(own), type_table(own));
    }
    std::fflush(stdout);
  }
}

} // namespace weir::tool
