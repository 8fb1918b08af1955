#pragma once

#include <cstdint>
#include <string>

namespace weir {

/// What `tell` and `ask` do at a full mailbox. Each message dropped is a dead letter, and its
/// asker gets `errc::mailbox_full`. `send` waits under every policy.
enum class overflow : std::uint8_t {
  keep,        ///< Take the message anyway.
  reject,      ///< Drop the message that arrives.
  drop_newest, ///< Drop the newest one waiting, to make room.
  drop_oldest, ///< Drop the oldest one waiting, to make room.
};

struct mailbox_options {
  /// Enough that a sender and a receiver on two cores seldom wait for each other.
  std::uint32_t capacity = 1024;
  overflow when_full = overflow::keep;
};

struct spawn_options {
  /// If given, the actor can be found by its path. It must be unique among the parent's children.
  std::string name{};
  mailbox_options mailbox{};
};

} // namespace weir
