#include "report.hpp"
#include "views.hpp"

// The views of how actors, streams and nodes are arranged.
namespace weir::tool {
namespace {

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

} // namespace weir::tool
