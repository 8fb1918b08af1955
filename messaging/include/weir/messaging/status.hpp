#pragma once

#include <cstdint>
#include <string>
#include <string_view>

namespace weir::messaging {

/// In rising order of concern. A channel is in the state of the worst of its ends.
enum class channel_state : std::uint8_t {
  finished, ///< Its sources have ended, and it has drained.
  running,
  starting,   ///< Not started, or not yet connected.
  restarting, ///< A connector, producer or flow has failed, and is not back yet.
  failed,     ///< Stopped for good by a failure.
};

std::string_view to_string(channel_state state) noexcept;

struct channel_status {
  std::string name;
  std::string connector;
  channel_state state;
  std::string last_failure;

  // Counts since the start. A message that is broadcast counts once for each reader.
  std::uint64_t received; ///< Put in for a handler or the connector, less any undecodable.
  std::uint64_t waiting;  ///< Of those, not yet taken.
  std::uint64_t retried;
  std::uint64_t skipped;
  std::uint64_t dead_lettered;
  std::uint64_t restarts;

  /// For a readiness check.
  [[nodiscard]] bool ready() const noexcept { return state <= channel_state::running; }

  /// For a liveness check.
  [[nodiscard]] bool alive() const noexcept { return state != channel_state::failed; }
};

} // namespace weir::messaging
