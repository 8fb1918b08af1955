#pragma once

#include "bulletin.hpp"
#include "http_server.hpp"

namespace prometheus {
class Registry; // NOLINT(readability-identifier-naming)
} // namespace prometheus

namespace weir::detail {

/// `/metrics`, `/healthz` and `/readyz`, which answer even if no actor can run.
http_server::handler metrics_pages(std::shared_ptr<const bulletin> board,
                                   std::shared_ptr<const prometheus::Registry> own);

/// The dashboard's files, and the report that it shows. Peers are asked by children of `parent`.
http_server::handler dashboard_pages(context& parent, std::shared_ptr<const bulletin> board,
                                     std::vector<std::string> hosts);

} // namespace weir::detail
