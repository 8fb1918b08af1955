#pragma once

#include "link.hpp"

namespace weir::detail {

/// Starts the actor that reads one peer's frames and delivers its messages.
reader_ref spawn_reader(const std::shared_ptr<node_core>& node, std::uint64_t peer);

} // namespace weir::detail
