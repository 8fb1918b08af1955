#pragma once

#include "weir/actors/backoff.hpp"
#include "weir/actors/events.hpp"
#include "weir/actors/spawn_options.hpp"

#include <algorithm>
#include <vector>

namespace weir {

/// Which children restart when one does.
enum class strategy : std::uint8_t {
  one_for_one,  ///< Only that child.
  one_for_all,  ///< Every child.
  rest_for_one, ///< That child, and those declared after it.
  dynamic,      ///< As `one_for_one`, for many children in no order: they stop all at once, and
                ///< one that has finished is forgotten.
};
using enum strategy;

enum class restart_type : std::uint8_t {
  permanent, ///< Restarted however it ends.
  transient, ///< Restarted only if it fails.
  temporary, ///< Never restarted.
};
using enum restart_type;

enum class auto_shutdown : std::uint8_t { any_significant, all_significant };

struct supervisor_options {
  /// The first part of the children's paths. A subtree takes its name from its `child_options`.
  std::string name{};

  /// More than `restarts` within any stretch of `within` fails the supervisor. A group restart
  /// counts once, and so does each failed start. It may be `unlimited`. The defaults are
  /// Elixir's.
  std::uint32_t restarts = 3;
  duration within = std::chrono::seconds{5};

  /// Whether the supervisor stops when any significant child has finished, or only when all have.
  auto_shutdown stops_after = auto_shutdown::any_significant;
};

/// What to do about one type of exception. Make it with `on<Exception>(...)`.
struct error_rule {
  bool (*matches)(const error&);
  directive action;
};

template <std::derived_from<std::exception> Exception>
constexpr error_rule on(directive action) noexcept {
  return {[](const error& failure) { return failure.as<Exception>() != nullptr; }, action};
}

namespace detail {

/// What the first rule that matches says.
inline std::optional<directive> rule_for(const std::vector<error_rule>& rules,
                                         const error& failure) {
  const auto rule =
      std::ranges::find_if(rules, [&](const auto& each) { return each.matches(failure); });
  return rule == rules.end() ? std::nullopt : std::optional{rule->action};
}

} // namespace detail

struct child_options {
  /// May be empty: the child is then known only by its ref.
  std::string name{};

  restart_type restart = permanent;
  weir::backoff backoff{};

  /// Restarts in a row after which the supervisor fails, however far apart the backoff has put
  /// them. `backoff.reset_after` says what ends a row.
  std::uint32_t max_restarts_in_a_row = unlimited;

  /// The first rule that matches a failure decides. With none, the restart type does. No rule
  /// restarts a temporary child.
  std::vector<error_rule> on_error{};

  /// When it finishes and is not restarted, its supervisor stops. Not for a permanent child.
  bool significant = false;

  /// A start that takes longer is killed, and counts as failed.
  duration start_deadline = std::chrono::seconds{30};

  /// A stop that takes longer is killed. OTP's default for a worker.
  duration stop_deadline = std::chrono::seconds{5};

  mailbox_options mailbox{};
};

} // namespace weir
