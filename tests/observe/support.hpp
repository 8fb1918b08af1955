#pragma once

#include "support/catch.hpp"
#include "support/program.hpp"

#include "weir/actors.hpp"
#include "weir/observe.hpp"
#include <weir/v1/inspection.pb.h>

#include <set>
#include <thread>

namespace observing {

using namespace std::chrono_literals;
using Catch::Matchers::ContainsSubstring;

/// Returns once `holds()` does, and throws if a minute passes first.
void eventually(const std::function<bool()>& holds);

struct page {
  int status;
  std::string body;
};

page get(const std::string& url, const std::string& host = "");

/// A page of the metrics' server, such as `/healthz`.
page beside_metrics(const weir::observer& observer, const std::string& path);

/// Runs a program from the PATH.
support::strings on_path(support::strings command);

/// A system with a node and an observer, which looks often.
struct observed {
  explicit observed(weir::observe_options options = {});

  /// Through the node's port.
  weir::v1::Report inspect();

  /// The last of four reports in a row that pass `test`, so that luck cannot pass it.
  weir::v1::Report report_with(const std::function<bool(const weir::v1::Report&)>& test);

  [[nodiscard]] page fetch(const std::string& path) const { return beside_metrics(observer, path); }

  weir::system actors{{.workers = 2, .log_events_per_second = 0}};
  weir::node node{actors.root()};
  weir::observer observer;
};

/// Does as it is told.
struct servant {
  using order = std::function<weir::task<>()>;
  using protocol = weir::protocol<void(order), void(int), void(std::string)>;

  static weir::task<> on(const order& work) { return work(); }
  static void on(int /*nothing*/) {}
  static void on(const std::string& text) { throw std::runtime_error{text}; }
};

} // namespace observing
