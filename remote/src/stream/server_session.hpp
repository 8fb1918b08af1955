#pragma once

#include "weir/remote/transport.hpp"

namespace weir::detail {

class node_core;

/// Starts or resumes the stream that a call's first frame names, and gives the listener for the
/// rest of the call. Throws to refuse it.
std::shared_ptr<wire::call_listener> serve_stream(const std::shared_ptr<node_core>& node,
                                                  const std::shared_ptr<wire::call>& call,
                                                  std::string first_frame);

} // namespace weir::detail
