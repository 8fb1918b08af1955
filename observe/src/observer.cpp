#include "weir/observe/observer.hpp"

#include "log_format.hpp"
#include "pages.hpp"
#include "reporter.hpp"

#include "weir/actors/blocking.hpp"
#include "weir/remote/detail/node_inspection.hpp"

#include <prometheus/registry.h>

#include <set>

namespace weir {
namespace detail {
namespace {

void check(const observe_options& options) {
  if (options.log_format != "text" && options.log_format != "json") {
    throw error{errc::invalid_argument,
                R"(log_format must be "text" or "json", not ")" + options.log_format + '"'};
  }
  if (options.interval < std::chrono::milliseconds{10}
      || options.interval > std::chrono::hours{1}) {
    throw error{errc::invalid_argument, "an observer's interval must be from 10ms to an hour"};
  }
}

task<std::string> answer_inspection(std::shared_ptr<const bulletin> board, std::string bytes) {
  v1::InspectRequest request;
  if (!request.ParseFromString(bytes)) {
    throw error{errc::bad_input, "the request is not a weir.v1.InspectRequest"};
  }
  co_return (co_await gather(std::move(board), request.with_peers())).SerializeAsString();
}

struct served_urls {
  std::string& metrics;
  std::string& dashboard;
};

class observer_actor {
public:
  using protocol = weir::protocol<>;

  observer_actor(context& ctx, const observe_options& options, std::shared_ptr<bulletin> board,
                 std::shared_ptr<prometheus::Registry> own, served_urls urls)
      : board_{std::move(board)}, reporter_{ctx, options, board_} {
    if (!options.metrics_listen.empty()) {
      urls.metrics =
          serve(options.metrics_listen, metrics_pages(board_, std::move(own))) + "/metrics";
    }
    if (options.dashboard) {
      urls.dashboard =
          serve(options.dashboard_listen, dashboard_pages(ctx, board_, options.dashboard_hosts))
          + '/';
    }
    if (board_->self()) {
      node_inspection::serve(*board_->self(), [board = board_](std::string request) {
        return answer_inspection(board, std::move(request));
      });
    }
    format_logs(board_->address(), options.log_format == "json");
  }

  ~observer_actor() {
    if (board_->self()) {
      node_inspection::serve(*board_->self(), nullptr);
    }
  }

  // Closing a server waits for its threads, which a worker should not. An answer that is slow must
  // not hold up the actors that stop after this one.
  task<> on_stop() {
    future<> closed = blocking([servers = std::move(servers_)]() mutable { servers.clear(); });
    static_cast<void>(
        co_await std::move(closed).until(now() + std::chrono::seconds{3}).as_result());
  }

private:
  std::string serve(const std::string& address, http_server::handler pages) {
    return servers_.emplace_back(std::make_unique<http_server>(address, std::move(pages)))
        ->origin();
  }

  std::shared_ptr<bulletin> board_;
  reporter reporter_;
  std::vector<std::unique_ptr<http_server>> servers_;
};

} // namespace

template <>
inline constexpr std::string_view type_name<observer_actor> = "observer";

} // namespace detail

observer::observer(context& owner, std::optional<node> self, detail::cluster_view group,
                   const observe_options& options)
    : metrics_{std::make_shared<prometheus::Registry>()} {
  detail::check(options);
  actor_ = owner.spawn<detail::observer_actor>(
      options,
      std::make_shared<detail::bulletin>(std::move(self), std::move(group), options.interval),
      metrics_, detail::served_urls{metrics_url_, dashboard_url_});
}

prometheus::Registry& observer::metrics() const {
  static std::mutex mutex;
  static auto* const kept = new std::set<std::shared_ptr<prometheus::Registry>>;
  const std::scoped_lock lock{mutex};
  return **kept->insert(metrics_).first;
}

future<exit_reason> observer::stop() const {
  actor_.stop(exit_reason::shutdown());
  return actor_.stopped();
}

} // namespace weir
