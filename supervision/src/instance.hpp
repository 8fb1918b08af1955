#pragma once

#include "tree_node.hpp"

// Starting and ending one instance of one child, within its deadlines.
namespace weir::detail {

/// Returns why the start failed, if it did. Otherwise `supervisor` is told when the instance ends.
task<std::optional<exit_reason>> start_instance(supervised_child& child,
                                                receiver<child_ended> supervisor);

/// Stops the instance, if there is one, and kills it at its deadline. One that outlives even that
/// is stuck in a handler: it is reported, stays the child's current instance, and this gives false.
task<bool> stop_instance(supervised_child& child, stop_mode mode);

error stuck(const supervised_child& child);

void report_crash(const supervised_child& child, const exit_reason& reason, directive action);

} // namespace weir::detail
