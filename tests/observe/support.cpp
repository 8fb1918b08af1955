#include "support.hpp"

#include "weir/remote/detail/node_inspection.hpp"

#include <httplib.h>

namespace observing {
namespace {

weir::observe_options for_tests(weir::observe_options options) {
  options.metrics_listen = "127.0.0.1:0";
  options.interval = 50ms;
  options.stuck_after = 200ms;
  return options;
}

} // namespace

void eventually(const std::function<bool()>& holds) {
  const auto give_up = std::chrono::steady_clock::now() + 1min;
  while (!holds()) {
    if (std::chrono::steady_clock::now() > give_up) {
      throw std::runtime_error{"what was awaited did not happen"};
    }
    std::this_thread::sleep_for(20ms);
  }
}

page get(const std::string& url, const std::string& host) {
  const std::size_t path = url.find('/', std::string_view{"http://"}.size());
  httplib::Client client{url.substr(0, path)};
  client.set_read_timeout(60);
  const auto headers = host.empty() ? httplib::Headers{} : httplib::Headers{{"Host", host}};
  // The server hangs up on a client that is silent for a second, as this thread may have been.
  for (int attempt = 0; attempt < 3; ++attempt) {
    const auto began = std::chrono::steady_clock::now();
    if (const auto reply = client.Get(url.substr(path), headers)) {
      return {reply->status, reply->body};
    }
    if (std::chrono::steady_clock::now() - began < 1s) {
      break;
    }
  }
  return {0, ""};
}

support::strings on_path(support::strings command) {
  command.insert(command.begin(), "/usr/bin/env");
  return command;
}

observed::observed(weir::observe_options options)
    : observer{actors.root(), node, for_tests(std::move(options))} {
}

weir::v1::Report observed::inspect() {
  weir::v1::Report report;
  const std::string bytes =
      actors.run(weir::detail::node_inspection::call(node, node.address(), ""));
  REQUIRE(report.ParseFromString(bytes));
  return report;
}

weir::v1::Report observed::report_with(const std::function<bool(const weir::v1::Report&)>& test) {
  weir::v1::Report report;
  std::set<double> passed;
  eventually([&] {
    test(report = inspect()) ? void(passed.insert(report.nodes(0).uptime_seconds()))
                             : passed.clear();
    return passed.size() == 4;
  });
  return report;
}

page beside_metrics(const weir::observer& observer, const std::string& path) {
  const std::string& url = observer.metrics_url();
  return get(url.substr(0, url.rfind('/')) + path);
}

} // namespace observing
