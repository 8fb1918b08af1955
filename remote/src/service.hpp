#pragma once

#include "weir/remote/transport.hpp"

namespace weir::detail {

class node_core;

/// Answers a node's incoming calls, within its limits.
std::function<void(wire::incoming_call)> make_service(std::shared_ptr<node_core> node);

} // namespace weir::detail
