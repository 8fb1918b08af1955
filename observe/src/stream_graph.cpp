#include "stream_graph.hpp"

#include <algorithm>
#include <deque>
#include <map>

// Elements flow one way and each stage has one taker, so a stream is a tree with its sink at the
// root.
namespace weir::detail {
namespace {

using v1::StreamStage;

/// Below this, the stream's time is spread too evenly for any stage to be named.
constexpr double min_bottleneck_load = 0.3;

/// More than a real stream has. It bounds the recursion, whatever a peer reports.
constexpr int max_depth = 256;

struct vertex {
  StreamStage stage;
  vertex* next = nullptr;
  std::vector<vertex*> inputs{};
};

/// A run's way out: its last stage, and how much it is held back.
struct outlet {
  vertex* last;
  const StreamStage* output;
};

class stream_joiner {
public:
  void add(const std::string& node, const v1::StreamRun& run) {
    std::map<std::uint64_t, vertex*> by_id;
    for (const StreamStage& each : run.stages()) {
      vertex& added = *(by_id[each.id()] = &vertices_.emplace_back(vertex{each}));
      added.stage.set_node(node);
    }
    for (const auto& [id, each] : by_id) {
      if (const auto next = by_id.find(each->stage.next()); next != by_id.end()) {
        connect(*each, *next->second);
      }
    }
    if (!by_id.empty() && run.output().kind() != StreamStage::OPERATORS) {
      outlets_.insert({key_of(node, run.output()), {&vertices_.back(), &run.output()}});
    }
  }

  /// Gives the sinks.
  std::vector<vertex*> join() {
    for (vertex& each : vertices_) {
      if (each.stage.kind() != StreamStage::OPERATORS) {
        find_feeder(each);
      }
    }
    // A consumer that has not reported is a stage too, and it may be the slow one.
    for (const auto& [key, unread] : outlets_) {
      vertex& consumer = vertices_.emplace_back(vertex{*unread.output});
      consumer.stage.set_node(unread.last->stage.node());
      consumer.stage.set_name("consumer");
      consumer.stage.set_elements_per_second(unread.last->stage.elements_per_second());
      connect(*unread.last, consumer);
    }
    std::vector<vertex*> sinks;
    for (vertex& each : vertices_) {
      if (each.next == nullptr) {
        sinks.push_back(&each);
      }
    }
    return sinks;
  }

private:
  using link_key = std::pair<std::string, std::uint64_t>;

  static link_key key_of(const std::string& node, const StreamStage& end) {
    return {end.kind() == StreamStage::HOP ? node : "", end.link()};
  }

  static void connect(vertex& from, vertex& to) {
    if (from.next == nullptr) {
      from.next = &to;
      to.inputs.push_back(&from);
    }
  }

  // A boundary is to blame only for the time that both its sides wait. With no report from the node
  // that offers a flow, the run that feeds that flow stands in: its link is one less.
  void find_feeder(vertex& boundary) {
    link_key key = key_of(boundary.stage.node(), boundary.stage);
    if (!outlets_.contains(key) && !boundary.stage.peer().empty()) {
      --key.second;
    }
    if (const auto feeder = outlets_.find(key); feeder != outlets_.end() && key.second != 0) {
      connect(*feeder->second.last, boundary);
      boundary.stage.set_load(std::min(boundary.stage.load(), feeder->second.output->load()));
      outlets_.erase(feeder);
    } else if (boundary.stage.kind() == StreamStage::REMOTE && boundary.stage.peer().empty()) {
      boundary.stage.set_name("producer");
    }
  }

  std::deque<vertex> vertices_;
  std::multimap<link_key, outlet> outlets_;
};

/// Adds the stage after all that is upstream of it. Gives the positions of the stages that its next
/// is to take from: its own, or its inputs' if it only passes a batch on.
std::vector<int> flatten(const vertex& last, v1::StreamGraph& into, int depth = 0) {
  std::vector<int> inputs;
  for (const vertex* each : depth < max_depth ? last.inputs : std::vector<vertex*>{}) {
    std::ranges::copy(flatten(*each, into, depth + 1), std::back_inserter(inputs));
  }
  const StreamStage& stage = last.stage;
  // A hop with no run behind it is where `distribute` hands a worker its share.
  const bool is_empty = stage.kind() == StreamStage::HOP
                            ? last.inputs.empty()
                            : stage.name().empty() && stage.operators().empty();
  if (is_empty && last.next != nullptr) {
    return inputs;
  }
  StreamStage& added = *into.add_stages() = stage;
  added.set_id(static_cast<std::uint64_t>(into.stages_size()));
  added.clear_next();
  added.clear_link();
  for (const int each : inputs) {
    into.mutable_stages(each)->set_next(added.id());
  }
  return {into.stages_size() - 1};
}

void name_stream(v1::StreamGraph& stream) {
  std::string first_name;
  for (StreamStage& each : *stream.mutable_stages()) {
    if (const auto [whole, part] = split_stage_name(each.name());
        !part.empty() && each.kind() == StreamStage::OPERATORS) {
      stream.set_name(whole);
      each.set_name(part);
    }
    const bool is_stand_in = each.kind() == StreamStage::REMOTE && each.peer().empty();
    first_name = first_name.empty() && !is_stand_in ? each.name() : first_name;
  }
  if (stream.name().empty()) {
    stream.set_name(first_name.empty() ? stream.stages().rbegin()->actor() : first_name);
  }
}

void mark_bottleneck(v1::StreamGraph& stream) {
  auto& stages = *stream.mutable_stages();
  StreamStage& slowest =
      *std::max_element(stages.begin(), stages.end(), [](const auto& one, const auto& other) {
        return one.load() < other.load();
      });
  // A stream that waits for a silent source is idle, not slow.
  const bool is_idle = std::none_of(stages.begin(), stages.end(), [&](const StreamStage& each) {
    return each.next() == slowest.id() || each.elements_per_second() > 0;
  });
  slowest.set_bottleneck(stages.size() > 1 && slowest.load() >= min_bottleneck_load && !is_idle);
}

} // namespace

std::pair<std::string, std::string> split_stage_name(const std::string& name) {
  const std::size_t slash = name.rfind('/');
  return {name.substr(0, slash), slash == std::string::npos ? "" : name.substr(slash + 1)};
}

void join_streams(v1::Report& report) {
  stream_joiner joiner;
  for (const v1::NodeReport& node : report.nodes()) {
    for (const v1::StreamRun& run : node.runs()) {
      joiner.add(node.address(), run);
    }
  }
  for (const vertex* sink : joiner.join()) {
    v1::StreamGraph& stream = *report.add_streams();
    flatten(*sink, stream);
    name_stream(stream);
    mark_bottleneck(stream);
  }
}

} // namespace weir::detail
