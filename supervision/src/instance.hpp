#pragma once

#include "tree_node.hpp"

// Starting and ending the instances of children, within their deadlines.
namespace weir::detail {

/// Gives the reason why a supervisor must end, if it must.
using verdict = task<std::optional<exit_reason>>;

/// Returns why the start failed, if it did; something of it may then be left for `stop_instance`.
/// Otherwise `supervisor` is told when the instance ends.
task<std::optional<exit_reason>> start_instance(supervised_child& child,
                                                receiver<child_ended> supervisor);

/// Stops the instance, if there is one, and all below it, killing each at its deadline. One that
/// outlives even that is stuck in a handler: it is reported, stays current, and is the verdict.
verdict stop_instance(supervised_child& child, stop_mode mode);

/// Stops the children from `first` on: in reverse, or all at once if they have no order. Those that
/// are temporary and have run are forgotten.
verdict stop_range(tree_node& parent, child_list::iterator first, stop_mode mode);

void report_crash(const supervised_child& child, const exit_reason& reason, directive action);

} // namespace weir::detail
