#pragma once

#include "weir/cluster.hpp"

#include <stations.pb.h>

#include <map>

namespace stations {

// [archive]
/// Stands for a database. It refuses an owner that has been replaced.
class archive {
public:
  using protocol = weir::protocol<Summary(Load), void(Save)>;

  Summary on(const Load& asked) { return fenced(asked.station(), asked.token()); }
  void on(const Save& asked) { fenced(asked.summary().station(), asked.token()) = asked.summary(); }

private:
  Summary& fenced(const std::string& station, std::uint64_t token) {
    auto& [highest, summary] = rows_[station];
    highest = std::max(highest, token);
    return token == highest ? summary : discarded_;
  }

  std::map<std::string, std::pair<std::uint64_t, Summary>> rows_;
  Summary discarded_;
};

inline const weir::service<weir::ref<archive::protocol>> archives{"archive"};
// [/archive]

// [entity]
class station {
public:
  using protocol = weir::protocol<void(Reading), Summary(Report)>;

  station(weir::ownership owned, weir::ref<archive::protocol> store, std::string node)
      : owned_{std::move(owned)}, store_{std::move(store)}, node_{std::move(node)} {}

  weir::task<> on_start() {
    Load request;
    request.set_station(owned_.id);
    request.set_token(owned_.token);
    summary_ = co_await store_.ask(request);
    summary_.set_station(owned_.id);
    summary_.set_node(node_);
    weir::this_actor().every(std::chrono::seconds{1}, [this] { return save(); });
  }

  weir::future<> on_stop() { return save(); }

  void on(const Reading& reading) {
    summary_.set_readings(summary_.readings() + 1);
    summary_.set_warmest(std::max(summary_.warmest(), reading.celsius()));
  }

  [[nodiscard]] Summary on(const Report& /*asked*/) const { return summary_; }

private:
  weir::future<> save() {
    Save request;
    *request.mutable_summary() = summary_;
    request.set_token(owned_.token);
    return store_.ask(request);
  }

  weir::ownership owned_;
  weir::ref<archive::protocol> store_;
  std::string node_;
  Summary summary_;
};
// [/entity]

} // namespace stations
