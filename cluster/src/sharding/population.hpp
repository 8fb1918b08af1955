#pragma once

#include "definition.hpp"
#include "lease.hpp"

#include <unordered_map>

namespace weir::detail {

struct entity {
  any_ref actor;
  failure_streak failures;
  std::uint32_t restarts = 0;
  std::uint8_t messages = 0;     ///< Wraps.
  std::uint8_t quiet_sweeps = 0; ///< Since its last message.
  bool running = false;          ///< False while it waits for a restart.
};

using entity_entry = std::pair<const std::string, entity>;

/// From an entity whose instance has ended. Its mailbox is still there.
struct entity_ended : hint {
  entity_entry* which;
  exit_reason reason;
};

/// The entities of one shard, for one spell of ownership, and their supervision. It lives inside
/// the shard's actor. Every message passes through that actor, so an entity that has stopped is
/// forgotten only if its mailbox is empty, and none can be lost to a stop.
class population {
public:
  population(context& ctx, const definition& kind, std::shared_ptr<const lease> held,
             std::uint64_t token);

  /// Starts the entity if it must.
  entity& at(std::string_view id);
  [[nodiscard]] entity* find(std::string_view id);

  void ended(const entity_ended& notice);

  /// Lets each finish its backlog and stop.
  void close();

  /// Stops each ahead of its backlog, and kills what is left when the lease says.
  void abandon();

  [[nodiscard]] bool takes_messages() const;
  [[nodiscard]] bool has_closed() const noexcept { return phase_ != phase::open && all_.empty(); }

private:
  enum class phase : std::uint8_t { open, closing, abandoned };

  struct id_hash : std::hash<std::string_view> {
    using is_transparent = void;
  };

  void start(entity_entry& entry);
  void restart_after(duration delay, entity_entry& entry);
  void forget(entity_entry& entry, exit_reason reason);
  void stop_the_idle();
  void stop_all(stop_mode mode);

  context& ctx_;
  const definition& kind_;
  std::shared_ptr<const lease> lease_;
  std::uint64_t token_;
  phase phase_ = phase::open;
  std::unordered_map<std::string, entity, id_hash, std::equal_to<>> all_;
};

} // namespace weir::detail
