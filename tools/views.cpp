#include "views.hpp"

#include "table.hpp"

#include "weir/observe/detail/text.hpp"
#include <weir/v1/inspection.pb.h>

#include <fmt/format.h>

#include <set>
#include <thread>

namespace weir::tool {
namespace {

using std::to_string;

v1::Report inspect(const connection& node, bool with_peers) {
  v1::InspectRequest request;
  request.set_with_peers(with_peers);
  auto report = node.ask<v1::Report>("/weir.v1.Inspection/Inspect", request);
  if (report.nodes().empty()) {
    throw std::runtime_error{node.address() + " gave an empty report"};
  }
  return report;
}

template <class Rows>
std::string json_list(const Rows& rows) {
  std::string list;
  for (const auto& each : rows) {
    list += (list.empty() ? "" : ",") + detail::to_json(each, true);
  }
  return '[' + list + ']';
}

template <class Texts>
std::string listed(const Texts& texts) {
  return fmt::format("{}", fmt::join(texts, ", "));
}

const v1::Moment& present(const v1::NodeReport& node) {
  return node.history().empty() ? v1::Moment::default_instance() : *node.history().rbegin();
}

cell health_of(const v1::NodeReport& node) {
  return !node.problem().empty() ? cell{"no report: " + node.problem(), tone::bad}
         : !node.healthy()       ? cell{"unhealthy", tone::bad}
         : !node.ready()         ? cell{"not ready", tone::warning}
                                 : cell{"ready", tone::good};
}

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

std::vector<cell> stage_row(const v1::StreamStage& stage) {
  const std::string name = stage.kind() == v1::StreamStage::HOP ? "(hop)"
                           : stage.kind() == v1::StreamStage::REMOTE
                               ? fmt::format("(remote {}{}{})", stage.name(),
                                             stage.peer().empty() ? "" : " on ", stage.peer())
                           : stage.name().empty()
                               ? fmt::format("{}", fmt::join(stage.operators(), " | "))
                               : stage.name();
  const tone shade = stage.bottleneck() ? tone::bad : tone::plain;
  return {to_string(stage.id()) + (stage.next() != 0 ? " → " + to_string(stage.next()) : ""),
          {name, shade},
          {stage.node(), tone::faint},
          stage.has_elements_per_second() ? brief(stage.elements_per_second()) : "-",
          stage.demand() > UINT32_MAX ? "any" : to_string(stage.demand()),
          stage.capacity() > 0 ? fmt::format("{}/{}", stage.buffered(), stage.capacity()) : "-",
          {gauge(stage.load()), shade},
          {stage.bottleneck() ? "bottleneck" : "", shade}};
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

void show_tree(const connection& node, bool as_json) {
  const v1::NodeReport own = inspect(node, false).nodes(0);
  table tree{{"NAME", "TYPE", "STATE", ">RESTARTS", ">MAILBOX", "LAST ERROR"}};
  for (const v1::TreeRow& each : own.tree()) {
    const std::string more = each.unlisted_children() > 0
                                 ? fmt::format(" ({} not listed)", each.unlisted_children())
                                 : "";
    tree.add({{std::string(2 * std::min<std::size_t>(each.depth(), 40), ' ') + each.name() + more,
               each.strategy().empty() ? tone::plain : tone::strong},
              {each.strategy().empty() ? each.type() : each.strategy(), tone::faint},
              {each.state(), each.state() == "running" ? tone::good : tone::warning},
              to_string(each.restarts()),
              to_string(each.mailbox()),
              {each.last_error(), tone::bad}});
  }
  fmt::print("{}", as_json ? json_list(own.tree()) + '\n' : tree.text());
}

void show_streams(const connection& node, bool as_json) {
  const v1::Report report = inspect(node, true);
  std::string text;
  for (const v1::StreamGraph& stream : report.streams()) {
    table stages{{"", "STAGE", "NODE", ">RATE/S", ">DEMAND", ">BUFFER", "LOAD"}};
    for (const v1::StreamStage& each : stream.stages()) {
      stages.add(stage_row(each));
    }
    text += (text.empty() ? "" : "\n") + cell{stream.name(), tone::strong}.shown() + '\n'
            + stages.text();
  }
  fmt::print("{}", as_json        ? json_list(report.streams()) + '\n'
                   : text.empty() ? "no stream is running\n"
                                  : text);
}

void show_members(const connection& node, bool as_json) {
  const v1::Report report = inspect(node, !as_json);
  const v1::NodeReport& own = report.nodes(0);
  if (as_json) {
    fmt::print("{{\"members\":{},\"shards\":{},\"peers\":{}}}\n", json_list(own.members()),
               json_list(own.shards()), json_list(own.peers()));
    return;
  }
  table nodes{{"NODE", "MEMBER", "ROLES", "SHARDS", "STATE"}};
  const auto add = [&](const std::string& address, const v1::ClusterMember* member) {
    std::vector<std::string> shards;
    for (const v1::ShardShare& each : own.shards()) {
      if (each.address() == address) {
        shards.push_back(fmt::format("{} {}", each.name(), each.shards()));
      }
    }
    const auto heard = std::ranges::find(report.nodes(), address, &v1::NodeReport::address);
    nodes.add({address,
               member == nullptr   ? "no"
               : member->leaving() ? "leaving"
                                   : "yes",
               member != nullptr ? listed(member->roles()) : "", listed(shards),
               heard != report.nodes().end() ? health_of(*heard) : cell{"not asked", tone::faint}});
  };
  for (const v1::ClusterMember& each : own.members()) {
    add(each.address(), &each);
  }
  for (const v1::NodeReport& each : report.nodes()) {
    if (std::ranges::count(own.members(), each.address(), &v1::ClusterMember::address) == 0) {
      add(each.address(), nullptr);
    }
  }
  fmt::print("{}", nodes.text());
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
