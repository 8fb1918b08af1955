#pragma once

#include "weir/actors/engine.hpp"
#include "weir/remote/options.hpp"
#include "weir/remote/transport.hpp"

namespace weir::detail {

std::unique_ptr<wire::transport> make_grpc_transport(const node_options& options, engine& workers);

} // namespace weir::detail
