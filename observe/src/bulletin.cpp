#include "bulletin.hpp"

#include "stream_graph.hpp"

#include "weir/actors/when.hpp"
#include "weir/observe/detail/text.hpp"
#include "weir/remote/detail/node_inspection.hpp"

#include <set>

namespace weir::detail {
namespace {

using namespace std::chrono_literals;

constexpr std::size_t max_peers_asked = 32;
constexpr duration peer_answer_time = 2s;

void write_node(const node& self, v1::NodeReport& into) {
  const auto add_sorted = [](std::vector<std::string> names, auto& list) {
    std::ranges::sort(names);
    for (const std::string& each : names) {
      list.Add(printable(each));
    }
  };
  add_sorted(node_inspection::exposed(self), *into.mutable_exposed());
  add_sorted(node_inspection::offered(self), *into.mutable_offered());
  for (const auto& [address, unsent_bytes] : node_inspection::links(self)) {
    v1::PeerLink& row = *into.add_peers();
    row.set_address(printable(address));
    row.set_unsent_bytes(unsent_bytes);
  }
}

void write_cluster(const cluster_reading& group, v1::NodeReport& into) {
  for (const auto& [address, roles, leaving] : group.members) {
    v1::ClusterMember& row = *into.add_members();
    row.set_address(printable(address));
    row.set_leaving(leaving);
    for (const std::string& each : roles) {
      row.add_roles(printable(each));
    }
  }
  for (const auto& [place, count] : group.shards) {
    v1::ShardShare& row = *into.add_shards();
    row.set_name(printable(place.first));
    row.set_address(printable(place.second));
    row.set_shards(count);
  }
}

std::set<std::string> peers_in(const v1::NodeReport& own) {
  std::set<std::string> addresses;
  const auto add = [&](const std::string& address) {
    if (!address.empty() && address != own.address() && addresses.size() < max_peers_asked) {
      addresses.insert(address);
    }
  };
  std::ranges::for_each(own.members(), add, &v1::ClusterMember::address);
  for (const v1::StreamRun& run : own.runs()) {
    std::ranges::for_each(run.stages(), add, &v1::StreamStage::peer);
  }
  std::ranges::for_each(own.peers(), add, &v1::PeerLink::address);
  return addresses;
}

task<v1::NodeReport> ask_peer(node self, std::string address) {
  const auto bytes =
      co_await attempt(timeout(peer_answer_time, node_inspection::call(self, address, {})));
  if (v1::Report report; bytes && report.ParseFromString(*bytes) && report.nodes_size() > 0) {
    co_return std::move(*report.mutable_nodes(0));
  }
  v1::NodeReport silent;
  silent.set_address(address);
  silent.set_problem(bytes ? "its report could not be read"
                     : bytes.error().code() == errc::connection_lost
                         ? "it cannot be reached"
                         : printable(bytes.error().what()));
  co_return silent;
}

} // namespace

bulletin::bulletin(std::optional<node> self, cluster_view group, duration interval)
    : self_{std::move(self)}, group_{std::move(group)},
      stale_after_{std::max<duration>(10 * interval, 30s)},
      posted_{std::chrono::steady_clock::now()} {
  latest_.set_address(address());
  latest_.set_healthy(true);
  latest_.add_concerns("the node is starting");
}

void bulletin::post(v1::NodeReport report) {
  report.set_address(address());
  if (self_) {
    write_node(*self_, report);
  }
  if (group_.read) {
    write_cluster(group_.read(), report);
  }
  const std::scoped_lock lock{mutex_};
  latest_.Swap(&report);
  posted_ = std::chrono::steady_clock::now();
}

v1::NodeReport bulletin::latest() const {
  std::unique_lock lock{mutex_};
  v1::NodeReport report = latest_;
  const duration age = std::chrono::steady_clock::now() - posted_;
  lock.unlock();
  if (age > stale_after_) {
    report.set_healthy(false);
    report.set_ready(false);
    report.add_concerns("the observer has had no turn for " + to_string(age));
  }
  if (group_.ready && !group_.ready()) {
    report.set_ready(false);
    report.add_concerns("the node is not a full member of its cluster");
  }
  return report;
}

task<v1::Report> gather(std::shared_ptr<const bulletin> own, bool with_peers) {
  v1::Report report;
  *report.add_nodes() = own->latest();
  if (with_peers && own->self()) {
    std::vector<task<v1::NodeReport>> asked;
    for (const std::string& address : peers_in(report.nodes(0))) {
      asked.push_back(ask_peer(*own->self(), address));
    }
    std::set<std::string> heard{own->address()}; // One node may be known by two addresses.
    for (v1::NodeReport& each : co_await when_all(std::move(asked))) {
      if (heard.insert(each.address()).second) {
        *report.add_nodes() = std::move(each);
      }
    }
  }
  join_streams(report);
  co_return report;
}

} // namespace weir::detail
