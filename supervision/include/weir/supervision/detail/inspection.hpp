#pragma once

#include "weir/supervision/supervisor.hpp"

// What an observer can learn of a supervisor, even one that is waiting for a child.
namespace weir::detail {

struct child_reading {
  child_status status;
  const actor_type* type;
  bool starting;
};

struct supervisor_reading {
  strategy restarts;
  std::size_t children;
  std::size_t declared; ///< Further children, which it has yet to start.

  /// The first few, and then some of those that have restarted or are not running.
  std::vector<child_reading> listed;
};

bool is_supervisor(const actor_type& type) noexcept;

/// Lists up to twice `few` children. Fails if the supervisor has no instance.
future<supervisor_reading> read_supervisor(const any_ref& supervisor, std::size_t few);

} // namespace weir::detail
