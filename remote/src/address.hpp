#pragma once

#include "weir/remote/detail/host_and_port.hpp"
#include "weir/remote/options.hpp"

namespace weir::detail {

/// Throws if the node may not listen where `options` say.
void check_listening(const node_options& options);

/// What to tell other nodes, given where this one is bound.
std::string advertised(const node_options& options, const std::string& bound);

} // namespace weir::detail
