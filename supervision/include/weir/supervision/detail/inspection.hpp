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

/// Hears how each supervisor directly under a system's root ends, for as long as it lives.
class top_watch {
public:
  /// It is called inside the supervisor, and must neither block nor throw.
  using listener = std::function<void(const any_ref& top, const exit_reason&)>;

  top_watch(context& inside, listener ended);
  top_watch(const top_watch&) = delete;
  top_watch& operator=(const top_watch&) = delete;
  ~top_watch();

  static void announce(const any_ref& owner, const any_ref& top, const exit_reason& reason);

private:
  const runtime* home_;
  listener ended_;
};

} // namespace weir::detail
