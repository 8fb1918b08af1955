#pragma once

#include "weir/cluster/options.hpp"

// What follows the end of an entity's instance, apart from any actor or clock.
namespace weir::detail {

enum class shard_phase : std::uint8_t {
  open,
  closing,   ///< Its entities are finishing their backlogs.
  overdue,   ///< They have had their `stop_deadline`.
  abandoned, ///< Its lease or its record has gone.
};

struct entity_end {
  const exit_reason& reason;
  shard_phase phase;
  bool singleton;
  bool has_backlog;
  bool has_news; ///< It has had a message that the closing drain may not be behind.

  [[nodiscard]] bool resident() const noexcept { return singleton && phase == shard_phase::open; }

  /// A message that crashed it is gone, so the restarts that follow one cannot spin.
  [[nodiscard]] bool may_spin() const noexcept {
    return reason.handling().empty() && (reason.failed() || resident());
  }

  /// What the closing drain leaves behind, the entity stashed or sent to itself, and would again.
  [[nodiscard]] bool drained() const noexcept { return !reason.normal() && !reason.failed(); }
};

enum class entity_fate : std::uint8_t {
  forget,   ///< Its messages become dead letters.
  escalate, ///< The same, and its member fails.
  restart,
  hand_on, ///< It rests, and its messages go to the next owner.
};

/// `streak` counts the ends in a row that may spin.
inline entity_fate fate_after(const entity_end& end, std::uint64_t streak,
                              const placement_options& options) {
  const auto rule =
      end.reason.failed() ? rule_for(options.on_error, end.reason.cause()) : std::nullopt;
  if (rule == directive::escalate) {
    return entity_fate::escalate;
  }
  if (rule == directive::stop || (!end.has_backlog && !end.resident())) {
    return entity_fate::forget;
  }
  if (end.phase == shard_phase::open) {
    return end.singleton || streak <= options.max_restarts_in_a_row ? entity_fate::restart
                                                                    : entity_fate::forget;
  }
  return end.phase == shard_phase::overdue || end.may_spin() || (end.drained() && !end.has_news)
             ? entity_fate::hand_on
             : entity_fate::restart;
}

} // namespace weir::detail
