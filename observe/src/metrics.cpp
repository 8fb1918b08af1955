#include "metrics.hpp"

#include "stream_graph.hpp"

#include <prometheus/metric_family.h>
#include <prometheus/registry.h>
#include <prometheus/text_serializer.h>

#include <algorithm>
#include <deque>

namespace weir::detail {
namespace {

using prometheus::Labels;

/// A name that ends in `_total` is a counter, and any other a gauge.
class family {
public:
  family(const std::string& name, std::string help)
      : name_{"weir_" + name}, help_{std::move(help)} {}

  /// Values with the same labels are added up.
  template <class Number>
  void add(const Labels& labels, Number value) {
    values_[labels] += static_cast<double>(value);
  }

  void keep_highest(const Labels& labels, double value) {
    values_[labels] = std::max(values_[labels], value);
  }

  [[nodiscard]] prometheus::MetricFamily collect() const {
    using enum prometheus::MetricType;
    prometheus::MetricFamily made{name_, help_, name_.ends_with("_total") ? Counter : Gauge, {}};
    for (const auto& [labels, value] : values_) {
      prometheus::ClientMetric& metric = made.metric.emplace_back();
      metric.counter.value = metric.gauge.value = value;
      for (const auto& [name, text] : labels) {
        metric.label.push_back({name, text});
      }
    }
    return made;
  }

private:
  std::string name_;
  std::string help_;
  std::map<Labels, double> values_;
};

using families = std::deque<family>;

void add_actors(const v1::NodeReport& node, families& all) {
  const auto by_type = [&](const char* name, const char* help, auto figure) {
    family& added = all.emplace_back(name, help);
    for (const v1::ActorType& each : node.types()) {
      added.add({{"type", each.name()}}, (each.*figure)());
    }
  };
  using type = v1::ActorType;
  by_type("actors", "Actors alive.", &type::actors);
  by_type("mailbox_messages", "Messages waiting in all mailboxes.", &type::queued_messages);
  by_type("mailbox_deepest_messages", "Messages waiting in the deepest mailbox.",
          &type::deepest_mailbox);
  by_type("messages_total", "Messages handled.", &type::messages);
  by_type("busy_seconds_total", "Time spent running actors, by sampling.", &type::busy_seconds);
  by_type("crashes_total", "Actors that have crashed.", &type::crashes);
  by_type("restarts_total", "Supervised children that have come up again.", &type::restarts);

  family& lost = all.emplace_back("dead_letters_total", "Messages that no handler saw.");
  for (const v1::DeadLetters& each : node.dead_letter_kinds()) {
    lost.add({{"reason", each.reason()}}, each.count());
  }
  all.emplace_back("stuck_handlers", "Handlers that are taking longer than stuck_after.")
      .add({}, std::ranges::count_if(node.stuck(), &v1::StuckHandler::ongoing));
}

void add_streams(const v1::NodeReport& node, families& all) {
  const auto labels_of = [](const std::string& name) {
    auto [stream, stage] = split_stage_name(name);
    return Labels{{"stream", std::move(stream)}, {"stage", std::move(stage)}};
  };
  all.emplace_back("stream_runs", "Parts of streams that are running, each in one actor.")
      .add({}, node.running_streams());
  family& elements = all.emplace_back("stream_elements_total",
                                      "Elements that have left a named stage or an offer.");
  for (const auto& [name, count] : node.stream_elements()) {
    elements.add(labels_of(name), count);
  }
  family& load = all.emplace_back(
      "stream_load_ratio", "The share of a stream's time that a stage takes, in its worst run.");
  family& buffered = all.emplace_back("stream_buffered_elements", "Elements in a stage's buffer.");
  for (const v1::StreamRun& run : node.runs()) {
    for (const v1::StreamStage& each : run.stages()) {
      if (each.kind() == v1::StreamStage::OPERATORS
          && node.stream_elements().contains(each.name())) {
        load.keep_highest(labels_of(each.name()), each.load());
        buffered.add(labels_of(each.name()), each.buffered());
      }
    }
  }
}

void add_node(const v1::NodeReport& node, families& all) {
  all.emplace_back("healthy", "1 while /healthz answers 200.").add({}, node.healthy());
  all.emplace_back("ready", "1 while /readyz answers 200.").add({}, node.ready());
  all.emplace_back("peers", "Nodes with a link to this one.").add({}, node.peers_size());
  family& unsent = all.emplace_back("unsent_bytes", "Actor messages waiting to leave for peers.");
  unsent.add({}, 0);
  for (const v1::PeerLink& each : node.peers()) {
    unsent.add({}, each.unsent_bytes());
  }
  all.emplace_back("cluster_members", "Members of the cluster.").add({}, node.members_size());
  family& shards = all.emplace_back("cluster_shards", "Shards and singletons that this node owns.");
  for (const v1::ShardShare& each : node.shards()) {
    shards.add({{"name", each.name()}}, each.address() == node.address() ? each.shards() : 0);
  }
}

} // namespace

std::string metrics_text(const v1::NodeReport& node, const prometheus::Registry& own) {
  families all;
  add_actors(node, all);
  add_streams(node, all);
  add_node(node, all);
  std::vector<prometheus::MetricFamily> collected;
  std::ranges::transform(all, std::back_inserter(collected), &family::collect);
  std::ranges::move(own.Collect(), std::back_inserter(collected));
  return prometheus::TextSerializer{}.Serialize(collected);
}

} // namespace weir::detail
