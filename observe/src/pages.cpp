#include "pages.hpp"

#include "metrics.hpp"

#include "weir/observe/detail/text.hpp"
#include "weir/streams/detail/stream_host.hpp"

#include <arpa/inet.h>
#include <strings.h>

#include <filesystem>

namespace weir::detail {
namespace {

constexpr std::chrono::seconds report_time{5};

http_reply not_found() {
  return {404, "no such page\n"};
}

http_reply verdict(bool good, const v1::NodeReport& node) {
  std::string reasons;
  for (const std::string& each : node.concerns()) {
    reasons += each + '\n';
  }
  return good ? http_reply{200, "ok\n"} : http_reply{503, reasons};
}

// A hostile page can point a name of its own at this address, and then read what is served here.
// It cannot do that with a literal address, or with a name that it does not control.
bool is_expected(const std::string& host, const std::vector<std::string>& names) {
  in6_addr parsed{};
  return host == "localhost" || ::inet_pton(AF_INET, host.c_str(), &parsed) == 1
         || ::inet_pton(AF_INET6, host.c_str(), &parsed) == 1
         || std::ranges::any_of(names, [&](const std::string& each) {
              return ::strcasecmp(each.c_str(), host.c_str()) == 0;
            });
}

http_reply file_at(const std::string& path) {
  static const std::map<std::string_view, std::string_view> files{
#include "dashboard_files.inc"
  };
  static const std::map<std::filesystem::path, std::string> types{{".html", "text/html"},
                                                                  {".css", "text/css"},
                                                                  {".js", "text/javascript"},
                                                                  {".svg", "image/svg+xml"}};
  const auto found = files.find(path.size() <= 1 ? "index.html" : std::string_view{path}.substr(1));
  if (found == files.end()) {
    return not_found();
  }
  return {200, std::string{found->second},
          types.at(std::filesystem::path{found->first}.extension()) + "; charset=utf-8"};
}

http_reply report_page(const stream_host& host, std::shared_ptr<const bulletin> board) {
  auto [gathered, outcome] = host.make_promise<v1::Report>();
  host.run(fulfil_later(std::move(gathered), gather(std::move(board), true)));
  v1::Report report =
      std::move(outcome).until(std::chrono::steady_clock::now() + report_time).get();
  for (v1::NodeReport& each : *report.mutable_nodes()) {
    each.clear_runs();
  }
  // With the charset, the library does not compress it, which would cost more than making it.
  return {200, to_json(report, true), "application/json; charset=utf-8"};
}

} // namespace

http_server::handler metrics_pages(std::shared_ptr<const bulletin> board,
                                   std::shared_ptr<const prometheus::Registry> own) {
  return [board = std::move(board), own = std::move(own)](const http_request& request) {
    const v1::NodeReport node = board->latest();
    if (request.path == "/metrics") {
      return http_reply{200, metrics_text(node, *own), "text/plain; version=0.0.4; charset=utf-8"};
    }
    return request.path == "/healthz"  ? verdict(node.healthy(), node)
           : request.path == "/readyz" ? verdict(node.ready(), node)
                                       : not_found();
  };
}

http_server::handler dashboard_pages(context& parent, std::shared_ptr<const bulletin> board,
                                     std::vector<std::string> hosts) {
  return [host = stream_host{parent}, board = std::move(board),
          hosts = std::move(hosts)](const http_request& request) {
    if (!is_expected(request.host, hosts)) {
      return http_reply{403, "this host name is not among the observer's dashboard_hosts\n"};
    }
    return request.path == "/report" ? report_page(host, board) : file_at(request.path);
  };
}

} // namespace weir::detail
