#pragma once

#include "weir/actors/future.hpp"
#include "weir/remote/transport.hpp"

namespace weir::detail {

class node_core;

/// One attempt at a method that takes one frame and gives one.
try_future<std::string> call_once(node_core& node, const std::string& address, wire::method which,
                                  wire::frame request);

} // namespace weir::detail
