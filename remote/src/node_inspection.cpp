#include "weir/remote/detail/node_inspection.hpp"

#include "call_once.hpp"
#include "node_core.hpp"

namespace weir::detail {

void node_inspection::serve(const node& here, answerer answer) {
  if (answer) {
    here.core_->inspectors().add({}, std::make_shared<const answerer>(std::move(answer)));
  } else {
    here.core_->inspectors().remove({});
  }
}

task<std::string> node_inspection::call(node here, std::string address, std::string request) {
  co_return value_or_raise(
      co_await call_once(*here.core_, address, wire::method::inspect,
                         std::make_shared<const std::string>(std::move(request))));
}

std::vector<node_inspection::link_reading> node_inspection::links(const node& here) {
  std::vector<link_reading> open;
  for (const auto& each : here.core_->links().all()) {
    if (!each->lost()) {
      each->settle([&](outbox& out) { open.push_back({each->address(), out.bytes()}); });
    }
  }
  return open;
}

std::vector<std::string> node_inspection::exposed(const node& here) {
  return here.core_->exports().by_name.names([](const exported_actor&) { return true; });
}

std::vector<std::string> node_inspection::offered(const node& here) {
  return here.core_->offers().names([](const stream_offer& each) { return !each.once; });
}

} // namespace weir::detail
