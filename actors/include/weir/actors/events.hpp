#pragma once

#include "weir/actors/error.hpp"
#include "weir/actors/time.hpp"

#include <string>
#include <string_view>
#include <variant>

namespace weir {

/// A message that no handler saw, or a reply that no one waited for.
struct dead_letter {
  std::string recipient;
  std::string_view message_type;
  errc reason; ///< `stopped`, `mailbox_full`, `wrong_type`, or `timeout` for a late reply.
};

/// What happens to a child that has failed.
enum class directive : std::uint8_t {
  resume,   ///< Keep the actor and its state; drop only the message.
  restart,  ///< Make a new instance behind the same ref.
  stop,     ///< Leave it stopped.
  escalate, ///< Fail its supervisor.
};

struct crash {
  std::string path;
  std::string_view message_type; ///< Empty if it was not handling a message.
  error cause;
  directive action;
  std::string_view actor_type{};
};

/// A supervised child is up again.
struct restart {
  std::string path;
  std::uint64_t count; ///< Restarts of this child so far, with this one.
  std::string_view actor_type{};
};

using event = std::variant<dead_letter, crash, restart>;

/// The event as one line, as it is logged. Control characters in it are escaped.
std::string to_string(const event& happened);

} // namespace weir
